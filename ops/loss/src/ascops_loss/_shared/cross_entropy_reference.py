"""The weighted cross entropies in float64. Each is -sum(t * log_prob) for some t."""

from dataclasses import dataclass

import numpy as np

from ascops import Array


def log_softmax(x: Array) -> Array:
    z = x.astype(np.float64) - x.max(-1, keepdims=True).astype(np.float64)
    return np.asarray(z - np.log(np.exp(z).sum(-1, keepdims=True)))


@dataclass
class Problem:
    log_prob: Array
    t: Array
    """The smoothed target, times the weights."""
    kept: Array
    total: float
    """What the sum of the rows' losses is divided by."""
    reduction: str

    def loss(self) -> Array:
        terms = np.where(self.t == 0, 0, -self.t * self.log_prob)
        broken = np.isnan(self.log_prob).any(-1)
        rows = np.where(self.kept, np.where(broken, np.nan, terms.sum(-1)), 0)
        return rows if self.reduction == "none" else np.asarray(rows.sum() / np.float64(self.total))

    def scale(self, grad_loss: Array | None) -> Array:
        grad = np.ones(()) if grad_loss is None else grad_loss.astype(np.float64)
        each = grad.reshape(()) if grad.size == 1 else grad
        return np.asarray(each / np.float64(self.total))[..., None]

    def gradient(self, grad_loss: Array | None, sign: int = -1) -> Array:
        """With a `sign` of 1, the summed magnitudes of its terms."""
        pulled = self.t.sum(-1, keepdims=True) * np.exp(self.log_prob) + sign * self.t
        return np.where(self.kept[..., None], self.scale(grad_loss) * pulled, 0)


def weights_of(weight: Array | None, classes: int) -> Array:
    return np.ones(classes) if weight is None else weight.astype(np.float64)


def labelled(
    log_prob: Array,
    target: Array,
    weight: Array | None,
    reduction: str,
    ignore_index: int,
    label_smoothing: float,
) -> Problem:
    classes = log_prob.shape[-1]
    weights, kept = weights_of(weight, classes), np.asarray(target != ignore_index)
    one_hot = (np.arange(classes) == target[..., None]) & kept[..., None]
    t = weights * ((1 - label_smoothing) * one_hot + label_smoothing / classes)
    total = (weights * one_hot).sum() if reduction == "mean" else 1
    return Problem(log_prob, t, kept, total, reduction)
