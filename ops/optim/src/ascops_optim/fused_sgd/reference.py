from typing import Any

from ascops_optim._shared.reference import faded, numbers, wide


def reference(*inputs: Any, lr: float, momentum: float, weight_decay: float, **attrs: Any) -> Any:
    params, grads, xs, grad_scale, schedule = inputs
    if schedule is not None:
        lr, momentum, weight_decay = schedule.tolist()
    (scale,) = [1.0] if grad_scale is None else numbers(grad_scale)
    results = []
    for i, (param, grad) in enumerate(zip(wide(*params), wide(*grads), strict=True)):
        y = g = (-grad if attrs["maximize"] else grad) / scale + faded(weight_decay, param)
        if xs is not None and not attrs["is_first_step"]:
            y = faded(momentum, *wide(xs[i])) + (1 - attrs["dampening"]) * g
        step = g + momentum * y if attrs["nesterov"] else y
        results.append((param - lr * step, grad / scale, y))
    return tuple(zip(*results, strict=True))
