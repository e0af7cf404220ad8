from typing import Any

from ascops import FLOATS, Array, DType, Input, KernelSource, Output, Plan, Platform, Shape
from ascops.drivers import elementwise
from ascops.shapes import same
from ascops_optim._shared import adam
from ascops_optim._shared.inputs import Update, examples


class ApplyAdamWV2(Update):
    """Step number `step`, from 1, of AdamW on one parameter.

    m = beta1 * m + (1 - beta1) * grad; v = beta2 * v + (1 - beta2) * grad^2;
    var = (1 - lr * weight_decay) * var
    - lr * m / (1 - beta1^step) / (sqrt(v / (1 - beta2^step)) + eps).

    `maximize` negates grad. With `amsgrad`, max_grad_norm keeps the largest v, and takes its place.
    All but step have one shape. var, m and v are float32 or have the dtype of grad.
    """

    inputs = (
        Input("var", FLOATS, in_place=True, any_address=True),
        *(Input(name, FLOATS, in_place=True, like="var") for name in ("m", "v")),
        Input("grad", FLOATS),
        Input("step", adam.STEP_DTYPES, scalar=True),
        Input("max_grad_norm", FLOATS, in_place=True, optional=True, like="grad"),
    )
    outputs = tuple(map(Output, ("var", "m", "v", "max_grad_norm")))
    attrs = adam.attributes(lr=0.1, beta1=0.1, beta2=0.1, weight_decay=0.1)
    variants = ("empty", "flat")

    def infer_shape(self, *shapes: Shape | None, amsgrad: bool) -> tuple[Shape, ...]:
        var, m, v, grad, _, most = shapes
        adam.require_maximum("max_grad_norm", most, amsgrad)
        return (same(var=var, m=m, v=v, grad=grad, max_grad_norm=most),) * 4

    def infer_dtype(self, *dtypes: DType) -> tuple[DType, ...]:
        adam.require_float32_or_same(var=dtypes[0], grad=dtypes[3])
        return super().infer_dtype(*dtypes)

    def check_values(self, *arrays: Array) -> None:
        adam.require_counts("step", arrays[4])

    def tiling(self, *tensors: Any, platform: Platform, **attrs: Any) -> Plan:
        var, _, _, grad, step, _ = tensors
        source, types = KernelSource(__file__), (grad.dtype, var.dtype)
        own = adam.fields(step.dtype, decoupled=True, **attrs)
        return elementwise(source, "apply_adam_w_v2", types, var.size, platform, **own)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (*examples(*[(512, 1024)] * 4), 1), {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999}
