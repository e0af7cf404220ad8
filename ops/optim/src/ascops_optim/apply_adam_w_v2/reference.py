from typing import Any

import numpy as np

from ascops_optim._shared.reference import faded, wide


def reference(*inputs: Any, lr: float, weight_decay: float, **attrs: Any) -> tuple[Any, ...]:
    var, m, v, grad = wide(*inputs[:4])
    step, most = float(inputs[4].item()), inputs[5]
    beta1, beta2 = np.float64(attrs["beta1"]), np.float64(attrs["beta2"])
    grad = -grad if attrs["maximize"] else grad
    m = faded(beta1, m) + (1 - beta1) * grad
    squares = v = faded(beta2, v) + (1 - beta2) * grad**2
    if attrs["amsgrad"]:
        squares = most = np.maximum(most.astype(np.float64), v)
    divisor = np.sqrt(squares) / np.sqrt(1 - beta2**step) + attrs["eps"]
    return (1 - lr * weight_decay) * var - lr / (1 - beta1**step) * (m / divisor), m, v, most
