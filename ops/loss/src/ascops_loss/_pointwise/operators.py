"""The rules that every point-wise loss shares, and those of their gradients."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK
from ascops_loss._pointwise.steps import Kernel, Named, Steps

WIDE_OUTPUT = Attr("wide_output", bool, default=False)

# Upstream has several names for each of a kernel's arguments.
_ROLES = {
    **dict.fromkeys(("predict", "input"), "x"),
    **dict.fromkeys(("label", "y"), "target"),
    **dict.fromkeys(("grad", "grads", "grad_output"), "dout"),
}
_DIFFERENTIATED = ("x", "target", "weight")


def float_inputs(*names: str) -> tuple[Input, ...]:
    return tuple(Input(name, FLOATS, optional=name.endswith("weight")) for name in names)


def gradient_outputs(*names: str) -> tuple[Output, ...]:
    """Those for x, the target and perhaps the weight."""
    return tuple(Output(name, optional=True) for name in names)


def output_mask(outputs: int) -> Attr:
    return Attr("output_mask", tuple, default=(1, 0, 0)[:outputs], length=outputs, minimum=0)


def check_broadcast(name: str, shape: Shape, whole_name: str, whole: Shape) -> None:
    if UNKNOWN_RANK in (shape, whole):
        return
    # No `in` for sizes: torch.compile gets it wrong for symbolic ones.
    pairs = zip(shape[::-1], whole[::-1], strict=False)
    if len(shape) > len(whole) or any(a != b and a != 1 and min(a, b) >= 0 for a, b in pairs):
        raise ShapeError(
            f"{name} must broadcast to the shape of {whole_name}: "
            f"{name} is {shape}, {whole_name} is {whole}"
        )


class _Pointwise(Operator):
    variants = ("empty", "flat", "widened")
    kernel: ClassVar[Kernel]

    @classmethod
    def roles(cls) -> list[str]:
        """The kernel's name for each input."""
        return [_ROLES.get(each.name, each.name) for each in cls.inputs]

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        required = [each for each in self.inputs if not each.optional]
        inputs = tuple(rng.uniform(0.1, 0.9, (1024, 1024)).astype(np.float32) for _ in required)
        return inputs, {attr.name: 1 for attr in self.attrs if attr.required}

    def _by_role(self, values: tuple[Any, ...]) -> dict[str, Any]:
        return {r: v for r, v in zip(self.roles(), values, strict=True) if v is not None}

    def _shape_of_x(self, shapes: tuple[Shape | None, ...]) -> Shape:
        """All that is known of it, from every input."""
        x, x_name = self._by_role(shapes)["x"], self.inputs[self.roles().index("x")].name
        for each, shape in zip(self.inputs, shapes, strict=True):
            if shape is None:
                continue
            check_broadcast(each.name, shape, x_name, x)
            if UNKNOWN_RANK not in (shape, x):
                pairs = zip((1,) * (len(x) - len(shape)) + shape, x, strict=True)
                x = tuple(a if b == UNKNOWN and a != 1 else b for a, b in pairs)
        return tuple(x)

    def _named(self, tensors: tuple[TensorDesc | None, ...]) -> dict[str, Named]:
        pairs = zip(self.inputs, tensors, strict=True)
        return self._by_role(tuple(tensor and Named(each.name, tensor) for each, tensor in pairs))


class PointwiseLoss(_Pointwise):
    mean_divides_by_weights: ClassVar[bool] = False

    @staticmethod
    def constants(attrs: Mapping[str, Any]) -> dict[str, Any]:
        """The formula's own fields in the tiling, which its gradient has too."""
        return {}

    def infer_shape(self, *shapes: Shape | None, reduction: str) -> tuple[Shape]:
        x = self._shape_of_x(shapes)
        return (x if reduction == "none" else (),)

    def infer_dtype(self, x: DType, *others: DType | None, wide_output: bool) -> tuple[DType]:
        return (FLOAT32 if wide_output else x,)

    def tiling(self, *tensors: TensorDesc | None, platform: Platform, **attrs: Any) -> Plan:
        inputs, each = self._named(tensors), attrs["reduction"] == "none"
        x = inputs["x"].tensor
        y = TensorDesc(x.shape if each else (), FLOAT32 if attrs["wide_output"] else x.dtype)
        outputs = {"losses" if each else "total": Named(self.outputs[0].name, y)}
        steps, fields = self.start(inputs, outputs, platform, attrs)
        return steps.plan(self.kernel, fields)

    @classmethod
    def start(
        cls,
        inputs: Mapping[str, Named],
        outputs: Mapping[str, Named],
        platform: Platform,
        attrs: Mapping[str, Any],
    ) -> tuple[Steps, dict[str, Any]]:
        """What comes before the kernel of this loss or of its gradient, and that one's fields."""
        steps, x = Steps(inputs, outputs, platform), inputs["x"].tensor
        count = {"mean": x.size, "batchmean": math.prod(x.shape[:1])}.get(attrs["reduction"], 1)
        if x.size and cls.divides_by_weights(inputs, attrs):
            steps.add_up_weights()
            count = 1
        return steps, cls.constants(attrs) | {"scale": 1 / count if count else math.inf}

    @classmethod
    def divides_by_weights(cls, inputs: Mapping[str, Named], attrs: Mapping[str, Any]) -> bool:
        return cls.mean_divides_by_weights and "weight" in inputs and attrs["reduction"] == "mean"


class PointwiseGrad(_Pointwise):
    loss: ClassVar[type[PointwiseLoss]]

    def infer_shape(self, *shapes: Shape | None, output_mask: Shape) -> tuple[Shape | None, ...]:
        x, given = self._shape_of_x(shapes), self._by_role(shapes)
        pairs = zip(_DIFFERENTIATED, output_mask, strict=False)
        return tuple(x if wanted and role in given else None for role, wanted in pairs)

    def infer_dtype(self, *dtypes: DType | None) -> tuple[DType, ...]:
        given = self._by_role(dtypes)
        return tuple(given.get(role, FLOAT32) for role in _DIFFERENTIATED[: len(self.outputs)])

    def tiling(self, *tensors: TensorDesc | None, platform: Platform, **attrs: Any) -> Plan:
        inputs = self._named(tensors)
        x = inputs["x"].tensor
        triples = zip(_DIFFERENTIATED, self.outputs, attrs["output_mask"], strict=False)
        outputs = {
            f"d{role}": Named(output.name, TensorDesc(x.shape, inputs[role].tensor.dtype))
            for role, output, wanted in triples
            if wanted and role in inputs
        }
        if not (outputs and x.size):
            return Plan("empty")
        if inputs["dout"].tensor.size == 1:
            inputs["one_dout"] = inputs.pop("dout")
        steps, fields = self.loss.start(inputs, outputs, platform, attrs)
        if "dweight" in outputs and self.loss.divides_by_weights(inputs, attrs):
            steps.keep_mean(self.loss.kernel, fields)
        return steps.plan(self.kernel, fields)
