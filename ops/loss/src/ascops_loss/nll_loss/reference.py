import numpy as np

from ascops import Array


def reference(
    x: Array, target: Array, weight: Array | None, *, reduction: str, ignore_index: int
) -> tuple[Array, Array]:
    by_position = np.moveaxis(x, 1, -1) if x.ndim > 1 else x[None]
    labels = target.astype(np.int64).reshape(by_position.shape[:-1])
    kept = np.nonzero(labels != ignore_index)
    weights, losses = np.zeros(labels.shape), np.zeros(labels.shape)
    weights[kept] = 1 if weight is None else weight[labels[kept]]
    losses[kept] = -weights[kept] * by_position[*kept, labels[kept]].astype(np.float64)
    if reduction == "none" and x.ndim > 1:
        return losses, np.zeros(())
    return losses.sum() / (weights.sum() if reduction == "mean" else 1), weights.sum()
