from typing import Any

from ascops import FLOATS, Attr, Input, KernelSource, Output, Plan, Platform, Shape, TensorDesc
from ascops.drivers import elementwise
from ascops.shapes import same
from ascops_optim._shared.inputs import USE_LOCKING, Update, examples, scalar


class InplaceApplyKerasMomentum(Update):
    """accum = momentum * accum - lr * grad, then var += accum.

    With `use_nesterov`, var += momentum * accum - lr * grad, with the new accum. var, accum and
    grad have one shape. `use_locking` has no effect.
    """

    inputs = (
        Input("var", FLOATS, in_place=True, any_address=True),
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

    def tiling(
        self, var: TensorDesc, *rest: TensorDesc, platform: Platform, use_nesterov: bool
    ) -> Plan:
        source, entry = KernelSource(__file__), "inplace_apply_keras_momentum"
        return elementwise(source, entry, (var.dtype,), var.size, platform, nesterov=use_nesterov)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        var, accum, grad = examples(*[(512, 1024)] * 3)
        return (var, accum, 0.01, grad, 0.9), {}
