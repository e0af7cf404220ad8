"""Generated cases for any point-wise loss, or its gradient."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ascops import Array, Shape
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._pointwise.operators import PointwiseGrad, PointwiseLoss

Ranges = Mapping[str, Mapping[str, Any]]
"""By a kernel's argument, what `Draw.floats` takes."""

PROBABILITIES = {"low": 0, "high": 1, "special": (0, 1, 1e-30, 1 - 2**-24)}
_WEIGHTS = {"low": 0.25, "high": 3, "special": (0,)}
_RANGES: Ranges = {"weight": _WEIGHTS, "pos_weight": _WEIGHTS, "dout": {"special": (0,)}}


def draw_case(
    d: Draw,
    operator: type[PointwiseLoss] | type[PointwiseGrad],
    ranges: Ranges | None = None,
    **attrs: Any,
) -> Case:
    shape = () if d.chance(0.03) else d.shape(d.size(least=0), most_rank=5)
    dtype, mixed = d.dtype(), d.chance(0.25)
    declared = {attr.name: attr for attr in operator.attrs}
    attrs["reduction"] = reduction = d.choice(declared["reduction"].choices or ())
    if "wide_output" in declared:
        attrs["wide_output"] = d.chance(0.25)
    else:
        others = (int(d.chance()) for _ in operator.outputs[1:])
        attrs["output_mask"] = (int(not d.chance(0.1)), *others)

    def operand(role: str) -> Array | None:
        is_weight = role.endswith("weight")
        if is_weight and not d.chance():
            return None
        own = shape
        if role == "dout" and reduction != "none" and not d.chance(0.1):
            own = ()
        elif role != "x" and d.chance(0.6 if is_weight else 0.1):
            own = _broadcast(d, shape)
        kind = d.dtype() if mixed and role != "x" else dtype
        return d.floats(own, kind, **{**_RANGES, **(ranges or {})}.get(role, {}))

    return Case(*map(operand, operator.roles()), **attrs)


def _broadcast(d: Draw, shape: Shape) -> Shape:
    return tuple(1 if d.chance(0.3) else size for size in shape[d.integer(0, len(shape)) :])


def weight_allowance(
    losses: Array, weight: Array, dout: Array, reduction: str
) -> dict[str, Allowance]:
    """A mean that divides by the weights takes itself from each loss."""
    mean = (losses * weight).sum() / weight.sum() if reduction == "mean" else 0
    return {"dweight": Cancellation(np.abs(dout) * mean / weight.sum())}
