from collections.abc import Sequence
from typing import Any, ClassVar

from ascops import (
    FLOATS,
    Attr,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    ShapeError,
)
from ascops.drivers import elementwise
from ascops.shapes import same_members
from ascops_optim._shared.inputs import SCHEDULE, check_schedule, examples, scalar

_NUMBERS = {"weight_decay": 0.0, "momentum": 0.0, "lr": 1e-3, "dampening": 0.0}
_FLAGS = {"nesterov": False, "maximize": False, "is_first_step": True}


class FusedSgd(Operator):
    """A step of PyTorch's SGD on a list of parameters, in one launch.

    grads /= grad_scale; g = (-grads if maximize else grads) + weight_decay * params;
    y = g if is_first_step else momentum * x + (1 - dampening) * g;
    params -= lr * (g + momentum * y if nesterov else y).

    The lists agree in their shapes. y may be x. Without x there is no y, and params -= lr * g.
    `schedule` is [lr, momentum, weight_decay]: it overrides them, and changes with no new plan.
    """

    inputs: ClassVar[Sequence[Input]] = (
        Input("params", FLOATS, is_list=True, in_place=True, any_address=True),
        Input("grads", FLOATS, is_list=True, in_place=True, like="params"),
        Input("x", FLOATS, is_list=True, optional=True, like="params"),
        scalar("grad_scale", optional=True),
        SCHEDULE,
    )
    outputs: ClassVar[Sequence[Output]] = (
        Output("params"),
        Output("grads"),
        Output("y", is_list=True, optional=True, may_be="x"),
    )
    attrs = (
        *(Attr(name, float, default=value, minimum=0) for name, value in _NUMBERS.items()),
        *(Attr(name, bool, default=value) for name, value in _FLAGS.items()),
    )
    variants = ("empty", "flat")

    def infer_shape(
        self, params: Any, grads: Any, x: Any, *rest: Any, nesterov: bool
    ) -> tuple[Any, ...]:
        if nesterov and x is None:
            raise ShapeError("nesterov needs x, the momentum buffers: x is absent")
        check_schedule(rest[-1])
        shapes = same_members(params=params, grads=grads, x=x)
        return shapes, shapes, x and shapes

    def infer_dtype(self, params: DType, *rest: DType | None) -> tuple[DType, ...]:
        return (params,) * len(self.outputs)

    def tiling(
        self, params: Any, *rest: Any, platform: Platform, dampening: float, **attrs: Any
    ) -> Plan:
        source, gain = KernelSource(__file__), 1 - dampening
        return elementwise(
            source, "fused_sgd", (params.dtype,), params, platform, gain=gain, **attrs
        )

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        lists = tuple(examples((512, 1024), (1024,)) for _ in range(3))
        return lists, {"momentum": 0.9, "is_first_step": False}


class _SgdStep(FusedSgd):
    """For calls with no grad_scale. They only read the gradients, which may then share memory."""

    name = "fused_sgd_step"
    inputs = (
        FusedSgd.inputs[0],
        Input("grads", FLOATS, is_list=True, like="params"),
        Input("x", FLOATS, is_list=True, in_place=True, optional=True, like="params"),
        SCHEDULE,
    )
    outputs = (Output("params"), Output("x"))

    def infer_shape(self, *shapes: Any, nesterov: bool) -> tuple[Any, ...]:
        return super().infer_shape(*shapes, nesterov=nesterov)[::2]

    def tiling(self, *tensors: Any, **attrs: Any) -> Plan:
        return super().tiling(*tensors, **attrs).bind(y="x", grad_scale=None)


SGD_STEP = _SgdStep()
