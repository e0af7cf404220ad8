from typing import Any

from ascops import (
    FLOATS,
    Attr,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.shapes import same
from ascops_optim._shared.inputs import USE_LOCKING, examples, scalar
from ascops_optim.inplace_apply_keras_momentum.tiling import plan


class InplaceApplyKerasMomentum(Operator):
    """accum = momentum * accum - lr * grad, then var += accum.

    With `use_nesterov`, var += momentum * accum - lr * grad, with the new accum. var, accum and
    grad have one shape. `use_locking` has no effect.
    """

    inputs = (
        Input("var", FLOATS, in_place=True),
        Input("accum", FLOATS, in_place=True, like="var"),
        scalar("lr"),
        Input("grad", FLOATS, like="var"),
        scalar("momentum"),
    )
    outputs = (Output("var"), Output("accum"))
    attrs = (USE_LOCKING, Attr("use_nesterov", bool, default=False))
    variants = ("empty", "flat")

    def infer_shape(
        self, var: Shape, accum: Shape, lr: Shape, grad: Shape, momentum: Shape
    ) -> tuple[Shape, ...]:
        return (same(var=var, accum=accum, grad=grad),) * 2

    def infer_dtype(self, var: DType, accum: DType, *rest: DType) -> tuple[DType, DType]:
        return var, accum

    def tiling(
        self, var: TensorDesc, *rest: TensorDesc, platform: Platform, use_nesterov: bool
    ) -> Plan:
        return plan(var, platform, use_nesterov)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        var, accum, grad = examples(*[(512, 1024)] * 3)
        return (var, accum, 0.01, grad, 0.9), {}
