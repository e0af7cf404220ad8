import numpy as np

from ascops import Array


def reference(
    x: Array,
    y_grad: Array,
    target: Array,
    weight: Array,
    total_weight: Array,
    *,
    reduction: str,
    ignore_index: int,
) -> tuple[Array]:
    x_grad = np.zeros(x.shape)
    by_position = np.moveaxis(x_grad, 1, -1) if x.ndim > 1 else x_grad[None]
    labels = target.astype(np.int64).reshape(by_position.shape[:-1])
    scale = np.resize(y_grad.astype(np.float64), labels.shape)
    if reduction == "mean":
        scale /= total_weight.item()
    kept = np.nonzero(labels != ignore_index)
    by_position[*kept, labels[kept]] = -weight.astype(np.float64)[labels[kept]] * scale[kept]
    return (x_grad,)
