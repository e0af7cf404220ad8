from typing import Any

import numpy as np

from ascops_optim._shared.reference import faded, numbers, wide


def reference(*inputs: Any) -> tuple[Any, ...]:
    (param, grad, square_avg), (buffer, grad_avg) = wide(*inputs[:3]), inputs[3:5]
    lr, alpha, gain, eps, momentum, weight_decay, sign = numbers(*inputs[5:])
    grad = sign * grad + faded(weight_decay, param)
    variance = square_avg = faded(alpha, square_avg) + gain * grad**2
    if grad_avg is not None:
        grad_avg = faded(alpha, *wide(grad_avg)) + gain * grad
        variance = np.maximum(square_avg - grad_avg**2, 0)
    step = grad / (np.sqrt(variance) + eps)
    if buffer is not None:
        step = buffer = faded(momentum, *wide(buffer)) + step
    return param - lr * step, square_avg, buffer, grad_avg
