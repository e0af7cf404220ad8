import numpy as np

from ascops import Array
from ascops_loss._pointwise.references import weighted, wide


def reference(
    predict: Array, label: Array, weight: Array | None, *, reduction: str
) -> tuple[Array]:
    x, target, weight = wide(predict, label, weight)
    return (weighted(np.abs(x - target), weight, reduction),)
