from collections.abc import Iterator
from typing import Any

from ascops_optim._shared.reference import faded, numbers, wide
from ascops_optim.apply_adam_w_v2 import reference as single


def reference(*inputs: Any, **attrs: Any) -> tuple[Any, ...]:
    params, _, ms, vs, mosts, _, _, found_inf, _ = inputs
    if found_inf is not None and found_inf.item() != 0:
        return params, ms, vs, mosts
    results = [single.reference(*each, **own) for each, own in singles(*inputs, **attrs)]
    return tuple(zip(*results, strict=True))


def singles(*inputs: Any, decoupled: bool, **attrs: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """ApplyAdamWV2's inputs and attributes for each parameter."""
    params, grads, ms, vs, mosts, steps, grad_scale, _, schedule = inputs
    if schedule is not None:
        lr, gain, decay = schedule.tolist()
        attrs |= {"lr": lr, "beta1": 1 - gain, "weight_decay": decay}
    (scale,) = [1.0] if grad_scale is None else numbers(grad_scale)
    l2 = 0.0 if decoupled else attrs["weight_decay"]
    own = attrs | {"maximize": False, "weight_decay": attrs["weight_decay"] - l2}
    for i, (param, grad) in enumerate(zip(wide(*params), wide(*grads), strict=True)):
        grad = (-grad if attrs["maximize"] else grad) / scale + faded(l2, param)
        yield (param, ms[i], vs[i], grad, steps[i], mosts and mosts[i]), own
