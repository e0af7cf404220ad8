from typing import Any

from ascops import (
    FLOAT32,
    FLOATS,
    DType,
    DTypeError,
    Input,
    KernelSource,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.drivers import elementwise
from ascops.shapes import same
from ascops_optim._shared.inputs import USE_LOCKING, Update, examples

_SCALARS = ("lr", "rho", "momentum", "epsilon")


class InplaceApplyRMSProp(Update):
    """One step of TensorFlow's RMSProp, in which epsilon is inside the root.

    ms = rho * ms + (1 - rho) * grad^2; mom = momentum * mom + lr * grad / sqrt(ms + epsilon);
    var -= mom. An epsilon that is not above 2^-126 counts as 2^-126.

    var, ms, mom and grad have one shape. Each scalar is float32 or has the dtype of var.
    `use_locking` has no effect.
    """

    inputs = (
        Input("var", FLOATS, in_place=True, any_address=True),
        Input("ms", FLOATS, in_place=True, like="var"),
        Input("mom", FLOATS, in_place=True, like="var"),
        *(Input(name, FLOATS, scalar=True) for name in _SCALARS),
        Input("grad", FLOATS, like="var"),
    )
    outputs = (Output("var"), Output("ms"), Output("mom"))
    attrs = (USE_LOCKING,)
    variants = ("empty", "flat")

    def infer_shape(self, var: Shape, ms: Shape, mom: Shape, *rest: Shape) -> tuple[Shape, ...]:
        return (same(var=var, ms=ms, mom=mom, grad=rest[-1]),) * 3

    def infer_dtype(self, *dtypes: DType) -> tuple[DType, ...]:
        var = dtypes[0]
        for name, dtype in zip(_SCALARS, dtypes[3:], strict=False):
            if dtype not in (var, FLOAT32):
                raise DTypeError(
                    f"{name} must be float32 or the dtype of var: {name} is {dtype}, var is {var}"
                )
        return super().infer_dtype(*dtypes)

    def tiling(self, var: TensorDesc, *rest: TensorDesc, platform: Platform) -> Plan:
        narrow = sum((each.dtype != FLOAT32) << i for i, each in enumerate(rest[2:-1]))
        source, entry = KernelSource(__file__), "inplace_apply_rms_prop"
        return elementwise(source, entry, (var.dtype,), var.size, platform, narrow=narrow)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        *state, grad = examples(*[(512, 1024)] * 4)
        return (*state, 1e-3, 0.9, 0.9, 1e-7, grad), {}
