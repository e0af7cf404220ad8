from ascops import Array
from ascops_loss._pointwise.references import weighted_gradients, wide


def reference(
    predict: Array, label: Array, dout: Array, weight: Array | None, *, reduction: str
) -> tuple[Array, ...]:
    x, target, dout, weight = wide(predict, label, dout, weight)
    return weighted_gradients((x - target) ** 2, 2 * (x - target), weight, dout, reduction)
