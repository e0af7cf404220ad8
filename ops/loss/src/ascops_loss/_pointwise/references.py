"""What the references share."""

import numpy as np

from ascops import Array


def wide(x: Array, *others: Array | None) -> list[Array]:
    """In float64, with the shape of x. An absent weight is 1."""
    arrays = (np.ones(()) if each is None else each for each in (x, *others))
    return [np.broadcast_to(each.astype(np.float64), x.shape) for each in arrays]


def divisor(x: Array, reduction: str) -> np.float64:
    batch = len(x) if x.ndim else 1
    return np.float64({"mean": x.size, "batchmean": batch}.get(reduction, 1))


def reduced(losses: Array, reduction: str) -> Array:
    return losses if reduction == "none" else np.asarray(losses.sum() / divisor(losses, reduction))


def weighted(losses: Array, weight: Array, reduction: str) -> Array:
    """As MSE and L1 reduce, whose mean divides by the weights."""
    if reduction == "mean":
        return np.asarray((losses * weight).sum() / weight.sum())
    return reduced(losses * weight, reduction)


def weighted_gradients(
    losses: Array, slopes: Array, weight: Array, dout: Array, reduction: str
) -> tuple[Array, Array, Array]:
    """Those of `weighted`, for losses of x - target with these slopes."""
    if reduction == "mean":
        losses, dout = losses - weighted(losses, weight, reduction), dout / weight.sum()
    return dout * weight * slopes, -dout * weight * slopes, dout * losses


def product(share: Array, value: Array) -> Array:
    """A share of 0 takes nothing, even of an infinity."""
    return np.where(share == 0, 0, share * value)
