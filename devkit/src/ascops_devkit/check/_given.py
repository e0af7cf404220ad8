"""What the user has decided, with --input, --output and --attr."""

import dataclasses
import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ascops import ArgumentError, DType, Shape, TensorDesc
from ascops.commands import InputFiles
from ascops_devkit.check._case import INFERRED, Between, Number, Tensor
from ascops_devkit.check._choices import ABSENT, Choice, holds_numbers
from ascops_devkit.check._subject import Attribute, Subject, is_integer
from ascops_devkit.check._values import limits
from ascops_devkit.testing._table_case import dtype_name

MOST_BYTES = 1 << 30
_TENSOR = re.compile(
    r"(?P<dtype>[a-z]\w*)?(?P<shapes>(\[(\?|\d{1,12}(,\d{1,12})*,?)?\])*)"
    r"((:|^)(?P<values>[-+.,\w]+))?",
    re.IGNORECASE,
)
_KINDS = {bool: "true or false", int: "an int", float: "a number", str: "text"}


@dataclass
class Given:
    inputs: dict[str, Tensor | None] = field(default_factory=dict)
    outputs: dict[str, Tensor] = field(default_factory=dict)
    attrs: dict[str, Any] = field(default_factory=dict)
    dtypes: dict[str, DType] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    """Of the inputs whose shapes are left open."""

    @classmethod
    def parse(cls, inputs: Sequence[str], outputs: Sequence[str], attrs: Sequence[str]) -> "Given":
        """The attributes stay text until `for_operator`."""
        given = cls(attrs=_named("--attr", attrs))
        for name, text in _named("--input", inputs).items():
            if text.strip().lower() == "none":
                given.inputs[name] = None
            elif (tensor := given._tensor("--input", name, text)).shapes:
                given.inputs[name] = tensor
            elif tensor.values is not None:
                given.values[name] = tensor.values
        for name, text in _named("--output", outputs).items():
            if (tensor := given._tensor("--output", name, text)).values is not None:
                raise ArgumentError(f"--output takes a dtype and a shape: {name} is {text}")
            if tensor.shapes:
                given.outputs[name] = tensor
        return given

    def _tensor(self, option: str, name: str, text: str) -> Tensor:
        if text.lower().endswith(".npy"):
            array = InputFiles().load(text)
            self.dtypes[name] = array.dtype
            return Tensor((array.shape,), Path(text))
        found = _TENSOR.fullmatch("".join(text.split()))
        if not found or not found[0] or ("?" in text and option == "--input"):
            raise ArgumentError(
                f"{option} must be like {name}=float16[8,33], {name}=int32[2]:0,1, {name}=0..9, "
                f"{name}=FILE.npy or {name}=none: it is {name}={text}"
            )
        if found["dtype"]:
            self.dtypes[name] = as_dtype(found["dtype"])
        groups = re.findall(r"\[(.*?)\]", found["shapes"])
        shapes = tuple(TensorDesc(_sizes(group), np.uint8).shape for group in groups)
        values = _values(name, found["values"]) if found["values"] else None
        if isinstance(values, tuple) and len(values) > 1:
            shapes = shapes or ((len(values),),)
            if any(math.prod(shape) != len(values) for shape in shapes):
                raise ArgumentError(f"{name} must have one value, or one for each element: {text}")
        return Tensor(shapes, values)

    def for_operator(self, subject: Subject) -> "Given":
        inputs, outputs = ({each.name: each for each in side} for side in subject.sides)
        attrs = {each.name: each for each in subject.attrs}
        _require(subject, "input", [*self.inputs, *self.values], inputs)
        _require(subject, "output", self.outputs, outputs)
        _require(subject, "input or output", self.dtypes, inputs | outputs)
        _require(subject, "attribute", self.attrs, attrs)
        for declared, tensors in ((inputs, self.inputs), (outputs, self.outputs)):
            for name, tensor in tensors.items():
                if tensor is None and not declared[name].optional:
                    raise ArgumentError(f"{name} cannot be none: {subject.name} requires it")
                if tensor and len(tensor.shapes) > 1 and not declared[name].is_list:
                    raise ArgumentError(f"{name} must have one shape, since it is not a list")
        typed = {name: _attribute(attrs[name], text) for name, text in self.attrs.items()}
        return dataclasses.replace(self, attrs=typed)

    def check_fits(self, dtypes: Mapping[str, DType]) -> None:
        stated = {name: each.values for name, each in self.inputs.items() if each} | self.values
        for name, values in stated.items():
            dtype = dtypes[name]
            if isinstance(values, tuple) and is_integer(dtype):
                least, most = limits(dtype)
                if wrong := [v for v in values if not (least <= v <= most and v == int(v))]:
                    raise ArgumentError(f"{name}'s values must fit {dtype}: one is {wrong[0]}")
            elif isinstance(values, Between):
                least, most = limits(dtype)
                low, high = max(values.low, least), min(values.high, most)
                if (math.ceil(low) if isinstance(least, int) else low) > high:
                    raise ArgumentError(
                        f"{name}'s range must hold a value of {dtype}: "
                        f"it is {values.low}..{values.high}"
                    )

    @property
    def decides_arguments(self) -> bool:
        return bool(self.inputs or self.outputs or self.attrs or self.values)

    def main_shape(self, subject: Subject) -> Shape | None:
        """The largest that is given for data. The other inputs are made to go with it."""
        data = (each.name for each in subject.inputs if not holds_numbers(subject, each))
        shapes = [tensor.shapes[0] for name in data if (tensor := self.inputs.get(name))]
        return max(shapes, key=math.prod) or (1,) if shapes else None

    def with_values(self, name: str, choices: list[Choice]) -> list[Choice]:
        def filled(choice: Choice) -> Choice:
            def make(shape: Shape) -> Tensor | None:
                return (made := choice.make(shape)) and Tensor(made.shapes, self.values[name])

            return choice if choice is ABSENT else dataclasses.replace(choice, make=make)

        return list(map(filled, choices)) if name in self.values else choices


def as_dtype(text: str) -> DType:
    return TensorDesc((), dtype_name(text)).dtype


def _named(option: str, arguments: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for argument in arguments:
        name, equals, text = argument.partition("=")
        if not equals or not name.strip().isidentifier():
            raise ArgumentError(f"{option} must be NAME=VALUE: it is {argument}")
        if name.strip() in named:
            raise ArgumentError(f"{option} gives {name} twice")
        named[name.strip()] = text
    return named


def _require(subject: Subject, noun: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            others = ", ".join(known) or "none"
            raise ArgumentError(f"{subject.name} has no {noun} {name}: it has {others}")


def _sizes(text: str) -> Shape:
    return INFERRED if text == "?" else tuple(map(int, re.findall(r"\d+", text)))


def _values(name: str, text: str) -> tuple[Number, ...] | Between:
    try:
        if ".." not in text:
            return tuple(map(_number, text.split(",")))
        low, high = map(_number, text.split(".."))
        if -math.inf < low <= high < math.inf:
            return Between(low, high)
    except ValueError:
        pass
    raise ArgumentError(
        f"{name}'s values must be numbers with commas, or a finite range LOW..HIGH: they are {text}"
    )


def _number(text: str) -> Number:
    return int(text) if re.fullmatch(r"[-+]?\d{1,20}", text) else float(text)


def _attribute(declared: Attribute, text: str) -> Any:
    def convert(value: Any, depth: int) -> Any:
        if depth:
            items = value if isinstance(value, list) else [value]
            return [convert(each, depth - 1) for each in items]
        if declared.kind is bool and str(value).lower() in ("true", "false", "1", "0"):
            return str(value).lower() in ("true", "1")
        if declared.kind is bool:
            raise ValueError
        return declared.kind(str(value))

    try:
        if not declared.depth:
            return convert(text, 0)
        words = re.sub(r"[^][(),\s]+", lambda word: json.dumps(word[0].strip("'\"")), text)
        nested = re.sub(r",\s*]", "]", words.replace("(", "[").replace(")", "]")).strip()
        return convert(json.loads(nested if nested[:1] == "[" else f"[{nested}]"), declared.depth)
    except (ValueError, RecursionError):
        kind = "a list, each item " * bool(declared.depth) + _KINDS[declared.kind]
        raise ArgumentError(f"{declared.name} must be {kind}: it is {text}") from None
