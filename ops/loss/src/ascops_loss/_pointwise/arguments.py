"""The arguments that the NumPy and the PyTorch functions name otherwise than the operators."""

from ascops import ArgumentError, Attr

BETA = Attr("beta", float, minimum=0, finite=False)
_DELTA = Attr("delta", float, finite=False)


def check_delta(delta: float) -> float:
    delta = float(_DELTA.check(delta))
    if delta <= 0:
        raise ArgumentError(f"delta must be above 0: delta is {delta}")
    return delta
