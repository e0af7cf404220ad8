"""An `OpDef`, as the core declares an operator."""

import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascops import ArgumentError, Attr, DType, DTypeError, Input, Output, Shape, TensorDesc
from ascops_devkit.project import host

SHAPES = "shapes"
"""The output in which a kernel reports the shapes that it has computed."""

_RESERVED_ATTRS = ("out", "platform")
_RESERVED_TENSORS = ("workspace",)
_SCALARS = {"Bool": bool, "Int": int, "Float": float, "String": str}
# The others lay a tensor out otherwise than its shape says.
_PLAIN_FORMATS = {
    f"FORMAT_{name}" for name in ["ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL", "HWCN"]
}


@dataclass(frozen=True)
class Row:
    """Types that go together on one chip. Each mapping is by the name of an input or output."""

    dtypes: Mapping[str, DType | None]
    """None for a type that NumPy lacks."""
    type_names: Mapping[str, str]
    """Such as "DT_FLOAT"."""
    formats: Mapping[str, str]
    unusable: str | None
    """Why no call can have this row."""
    declared: host.Row = field(repr=False)

    def describe(self, name: str, shape: Shape) -> TensorDesc:
        """A tensor of that shape for the input or output."""
        if (dtype := self.dtypes[name]) is None:
            raise DTypeError(f"ascops lacks tensors of {self.type_names[name]}, which {name} is")
        return TensorDesc(shape, dtype)

    def __str__(self) -> str:
        return ", ".join(f"{n} {self.dtypes[n] or each}" for n, each in self.type_names.items())


@dataclass(frozen=True)
class ProjectAttr(Attr):
    kind: str = "Int"
    """As the `OpDef` has it: Bool, Int, Float or String, or such as ListFloat or ListListInt."""

    def check(self, value: Any) -> Any:
        return self._check(self.kind, value)

    def _check(self, kind: str, value: Any) -> Any:
        if kind in _SCALARS:
            is_nan = kind == "Float" and isinstance(value, float) and math.isnan(value)
            return (
                math.nan if is_nan else Attr(self.name, _SCALARS[kind], finite=False).check(value)
            )
        if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
            raise ArgumentError(
                f"{self.name} must be a {self.kind}: {self.name} has {reprlib.repr(value)}"
            )
        return tuple(self._check(kind.removeprefix("List"), each) for each in value)


def tensor_name(parameter: host.Parameter) -> str:
    return parameter.name + "_" * (parameter.name in _RESERVED_TENSORS)


def attr_name(attribute: host.Attribute) -> str:
    return attribute.name + "_" * (attribute.name in _RESERVED_ATTRS)


def shapes_name(config: host.Config) -> str | None:
    """That of the output which holds computed shapes, if there are any."""
    taken, name = {each.name for each in (*config.inputs, *config.outputs)}, SHAPES
    while name in taken:
        name += "_"
    return name if any(each.shape_from_compute for each in config.outputs) else None


def entry_tensors(config: host.Config) -> list[str]:
    """What the entry's first parameters point to. An in-place tensor is there twice."""
    names = [tensor_name(each) for each in (*config.inputs, *config.outputs)]
    return [*names, *filter(None, [shapes_name(config)])]


def rows_of(config: host.Config) -> tuple[Row, ...]:
    """Of those that differ only in formats, the plainest."""
    names = [tensor_name(each) for each in (*config.inputs, *config.outputs)]
    best: dict[object, tuple[tuple[bool, int], Row]] = {}
    for declared in config.rows:
        types = dict(zip(names, (*declared.inputs, *declared.outputs), strict=True))
        formats = dict(zip(names, (*declared.input_formats, *declared.output_formats), strict=True))
        odd = [t.name for t in types.values() if t.numpy is None or t.c_name is None]
        odd += [each for each in formats.values() if each not in _PLAIN_FORMATS]
        row = Row(
            {name: each.numpy for name, each in types.items()},
            {name: each.name for name, each in types.items()},
            formats,
            f"ascops lacks tensors of {odd[0]}" if odd else None,
            declared,
        )
        rank = (bool(odd), sum(each != "FORMAT_ND" for each in formats.values()))
        key = tuple(types.values())
        if key not in best or rank < best[key][0]:
            best[key] = rank, row
    return tuple(row for _, row in best.values())


def declare_inputs(configs: Sequence[host.Config]) -> tuple[Input, ...]:
    """Each takes whatever any chip does."""
    rows = [row for config in configs for row in rows_of(config)]
    written = {each.name for config in configs for each in config.outputs}
    return tuple(
        Input(
            name,
            [*dict.fromkeys(t for row in rows if (t := row.dtypes.get(name)) is not None)],
            optional=len(forms) < len(configs) or any(each.kind == "optional" for each in forms),
            in_place=forms[0].name in written,
            value_dependent=forms[0].kind != "dynamic" and any(f.value_dependent for f in forms),
            is_list=forms[0].kind == "dynamic",
        )
        for name, forms in _by_name(each.inputs for each in configs).items()
    )


def declare_outputs(configs: Sequence[host.Config]) -> tuple[Output, ...]:
    outputs = [
        Output(name, is_list=forms[0].kind == "dynamic")
        for name, forms in _by_name(each.outputs for each in configs).items()
    ]
    shapes = dict.fromkeys(filter(None, map(shapes_name, configs)))
    return (*outputs, *map(Output, shapes))


def declare_attrs(definition: host.Definition) -> tuple[ProjectAttr, ...]:
    def declared(each: host.Attribute) -> ProjectAttr:
        name, kind = attr_name(each), each.type
        plain = ProjectAttr(name, _SCALARS.get(kind, tuple), kind=kind, finite=False)
        return plain if each.default is None else replace(plain, default=plain.check(each.default))

    return tuple(map(declared, definition.attributes))


def _by_name(sides: Iterable[Sequence[host.Parameter]]) -> dict[str, list[host.Parameter]]:
    forms: dict[str, list[host.Parameter]] = {}
    for side in sides:
        for each in side:
            forms.setdefault(tensor_name(each), []).append(each)
    return forms
