"""The step of `torch.optim.RMSprop`. No operator of upstream's has it, so it is not registered."""

from ascops import FLOATS, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.shapes import same
from ascops_optim._shared.inputs import float32, scalar
from ascops_optim.rms_prop.tiling import plan

STATE = ("square_avg", "momentum_buffer", "grad_avg")
UNUSED = (0,)
"""The shape of a momentum_buffer or grad_avg that is not kept."""


class RMSPropStep(Operator):
    """`gain` is 1 - alpha, which float32 cannot work out well; `sign` is -1 to maximise."""

    name = "RMSProp"
    inputs = (
        Input("param", FLOATS, in_place=True),
        Input("grad", FLOATS, like="param"),
        *(float32(name, in_place=True) for name in STATE),
        *map(scalar, ("lr", "alpha", "gain", "eps", "momentum", "weight_decay", "sign")),
    )
    outputs = tuple(map(Output, ("param", *STATE)))
    variants = ("empty", "flat")

    def infer_shape(
        self, param: Shape, grad: Shape, square_avg: Shape, *rest: Shape
    ) -> tuple[Shape, ...]:
        kept = {name: s for name, s in zip(STATE[1:], rest, strict=False) if s != UNUSED}
        shape = same(param=param, grad=grad, square_avg=square_avg, **kept)
        return shape, shape, *rest[:2]

    def infer_dtype(self, param: DType, grad: DType, *rest: DType) -> tuple[DType, ...]:
        return param, *rest[: len(STATE)]

    def tiling(self, param: TensorDesc, *rest: TensorDesc, platform: Platform) -> Plan:
        momentum_buffer, grad_avg = rest[2:4]
        return plan(param, platform, momentum_buffer.size > 0, grad_avg.size > 0)
