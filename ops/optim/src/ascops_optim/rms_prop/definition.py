"""The step of `torch.optim.RMSprop`. No operator of upstream's has it, so it is not registered."""

from ascops import FLOATS, Input, KernelSource, Output, Plan, Platform, Shape, TensorDesc
from ascops.drivers import elementwise
from ascops.shapes import same
from ascops_optim._shared.inputs import Update, float32, scalar

STATE = ("square_avg", "momentum_buffer", "grad_avg")


class _RMSPropStep(Update):
    """`gain` is 1 - alpha, which float32 cannot work out well; `sign` is -1 to maximise."""

    name = "RMSProp"
    inputs = (
        Input("param", FLOATS, in_place=True, any_address=True),
        Input("grad", FLOATS, like="param"),
        float32(STATE[0], in_place=True),
        *(float32(name, in_place=True, optional=True) for name in STATE[1:]),
        *map(scalar, ("lr", "alpha", "gain", "eps", "momentum", "weight_decay", "sign")),
    )
    outputs = tuple(map(Output, ("param", *STATE)))
    variants = ("empty", "flat")

    def infer_shape(self, param: Shape, grad: Shape, *rest: Shape | None) -> tuple[Shape, ...]:
        return (same(param=param, grad=grad, **dict(zip(STATE, rest, strict=False))),) * 4

    def tiling(self, param: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        return elementwise(KernelSource(__file__), "rms_prop", (param.dtype,), param.size, platform)


RMS_PROP_STEP = _RMSPropStep()
