"""A project on one chip: from a call's tensors to a row, to its outputs, and to a launch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascops import (
    ArgumentError,
    DTypeError,
    KernelError,
    Launch,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    TensorList,
)
from ascops.lists import members
from ascops_devkit.checker._findings import Finding, report
from ascops_devkit.project import host
from ascops_devkit.project._declaration import (
    Row,
    attr_name,
    entry_tensors,
    rows_of,
    shapes_name,
    tensor_name,
)
from ascops_devkit.project._programs import Programs

Tensors = Mapping[str, Any]
"""By name: each a `TensorDesc`, a `TensorList` or None."""

UNKNOWN: Shape = (-2,)

_SYSTEM_WORKSPACE = 16 << 20
# A kernel may read its default struct before it asks for the key, and so past what was set.
_LEAST_TILING_BYTES = 2048
_MOST_BLOCKS = 65_535
_WORDS_OF_A_SHAPE = 9
_ROWS_SHOWN = 8


class Chip:
    def __init__(self, programs: Programs) -> None:
        self.programs, self._code = programs, programs.code
        self.definition = self._code.definitions()[programs.project.name]
        self.config = self.definition.chips[programs.soc]
        self.rows = rows_of(self.config)
        self._inputs = {tensor_name(each): each for each in self.config.inputs}
        self._outputs = {tensor_name(each): each for each in self.config.outputs}

    def outputs(
        self,
        platform: Platform,
        inputs: Tensors,
        asked: Tensors,
        attrs: Mapping[str, Any],
        *,
        trust: bool,
    ) -> dict[str, Any]:
        """`asked` is the caller's `out`. With `trust`, it needs no inference if it is complete."""
        row = self.choose_row(platform, inputs, asked, attrs)
        blanks = self.blanks(row, inputs, asked)
        call = self._call(platform, row, inputs, blanks, attrs)
        found: Mapping[str, Sequence[Shape]]
        found = {name: [each.shape for each in members(blank)] for name, blank in blanks.items()}
        if not (trust and all(_is_known(shape) for some in found.values() for shape in some)):
            found = self.shapes(platform, row, inputs, asked, attrs)
        outputs: dict[str, Any] = {}
        for at, (name, shapes) in enumerate(found.items()):
            given = [each.shape for each in members(asked.get(name))]
            if not all(map(_is_known, shapes)):
                shapes = given if given and all(map(_is_known, given)) else self._largest(call, at)
            if not (shapes or blanks[name] is None) or not all(map(_is_known, shapes)):
                raise ShapeError(f"inference leaves the shape of {name} open, so pass it in out=")
            outputs[name] = _like(blanks[name], shapes)
        if reported := shapes_name(self.config):
            words = _WORDS_OF_A_SHAPE * sum(each.shape_from_compute for each in self.config.outputs)
            outputs[reported] = TensorDesc((words,), np.uint64)
        return outputs

    def choose_row(
        self, platform: Platform, inputs: Tensors, asked: Tensors, attrs: Mapping[str, Any]
    ) -> Row:
        wanted = self._matching({**asked, **inputs})
        if not self.definition.infers_dtypes:
            return wanted[0]
        blanks = self.blanks(wanted[0], inputs, asked)
        results = self._code.infer_dtypes(self._call(platform, wanted[0], inputs, blanks, attrs))
        inferred = {name: each[0].name for name, each in zip(blanks, results, strict=True) if each}
        agreeing = [r for r in self._matching(inputs) if inferred.items() <= r.type_names.items()]
        for row in agreeing:
            if row in wanted:
                return row
        # A direct call supplies its outputs, so it runs whatever a graph would have inferred.
        if not agreeing and any(asked.values()):
            return wanted[0]
        given = ", ".join(f"{name} {each}" for name, each in inferred.items())
        other = "out has other types" if agreeing else f"the row for these inputs is {wanted[0]}"
        raise DTypeError(f"its InferDataType gives {given}, but {other}")

    def shapes(
        self,
        platform: Platform,
        row: Row,
        inputs: Tensors,
        asked: Tensors,
        attrs: Mapping[str, Any],
    ) -> dict[str, Sequence[Shape]]:
        """For each output, those of its tensors. They may have unknown sizes."""
        blanks = self.blanks(row, inputs, asked)
        if self.definition.infers_shapes:
            inferred = self._code.infer_shapes(self._call(platform, row, inputs, blanks, attrs))
        else:
            first = next((members(each) for each in inputs.values() if each), ())
            inferred = [_guessed(members(each), first) for each in blanks.values()]
        return {
            name: [each.shape for each in members(inputs[name])] if name in inputs else shapes
            for name, shapes in zip(blanks, inferred, strict=True)
        }

    def blanks(self, row: Row, inputs: Tensors, asked: Tensors) -> dict[str, Any]:
        """The outputs, with as much as is known before inference."""
        count = next((len(each) for each in inputs.values() if isinstance(each, TensorList)), 1)
        blanks = {}
        for name, declared in self._outputs.items():
            blank = row.describe(name, UNKNOWN)
            new = TensorList([blank] * count) if declared.kind == "dynamic" else blank
            blanks[name] = inputs[name] if name in inputs else asked.get(name) or new
        return blanks

    def plan(
        self, platform: Platform, inputs: Tensors, outputs: Tensors, attrs: Mapping[str, Any]
    ) -> Plan:
        fills = {name: 0.0 for name, each in self._outputs.items() if each.shape_from_compute}
        if reported := shapes_name(self.config):
            fills[reported] = 0.0
        is_empty = not any(outputs[name].size for name in self._outputs if outputs[name])
        if is_empty and self._outputs and not self.definition.launches_empty:
            return Plan("empty", fills=fills)
        row = self._matching({**outputs, **inputs})[0]
        tiling = self._code.tile(self._call(platform, row, inputs, outputs, attrs))
        _check_blocks(tiling.blocks)
        starts = zip(self._outputs, row.declared.init_values, strict=True)
        fills |= {name: value for name, value in starts if value is not None and tiling.needs_init}
        launch = Launch(
            self.programs.program(row.declared, tiling.key),
            (*entry_tensors(self.config), "workspace"),
            tiling.data.ljust(_LEAST_TILING_BYTES, b"\0"),
            tiling.blocks,
            key=tiling.key,
            dynamic_ub_bytes=tiling.dynamic_ub,
            takes_turns=True,
        )
        return Plan(
            f"key {tiling.key}",
            (launch,),
            max(tiling.workspace - _SYSTEM_WORKSPACE, 0),
            fills={name: value for name, value in fills.items() if name not in inputs},
            padded=True,
        )

    def _matching(self, tensors: Tensors) -> list[Row]:
        for name, declared in self._inputs.items():
            if declared.kind != "optional" and tensors[name] is None:
                raise ArgumentError(f"{name} is required on {self.programs.chip}")
        names = {*self._inputs, *self._outputs}
        given = {name: each.dtype for name, each in tensors.items() if each and name in names}
        # NumPy takes None for float64.
        fitting = [
            row
            for row in self.rows
            if all(row.dtypes[n] is not None and row.dtypes[n] == t for n, t in given.items())
        ]
        if usable := [row for row in fitting if not row.unusable]:
            return usable
        if fitting:
            raise DTypeError(f"{fitting[0].unusable}, which the row of these dtypes needs")
        shown = [f"\n  {row}" for row in self.rows[:_ROWS_SHOWN]]
        more = f"\n  and {len(self.rows) - _ROWS_SHOWN} more" * (len(self.rows) > _ROWS_SHOWN)
        raise DTypeError(
            f"the dtypes must make one of its rows on {self.programs.chip}: they are "
            f"{', '.join(f'{name} {dtype}' for name, dtype in given.items())}, and the rows are"
            f"{''.join(shown)}{more}"
        )

    def _largest(self, call: host.Call, at: int) -> Sequence[Shape]:
        return self._code.largest_shapes(call)[at] if self.definition.infers_ranges else ()

    def _call(
        self,
        platform: Platform,
        row: Row,
        inputs: Tensors,
        outputs: Tensors,
        attrs: Mapping[str, Any],
    ) -> host.Call:
        declared = row.declared
        given = [inputs[name] for name in self._inputs]
        made = [outputs[name] for name in self._outputs]
        names = {attr_name(each): each.name for each in self.definition.attributes}
        return host.Call(
            self.definition.name,
            platform,
            list(map(_argument, given, declared.inputs, declared.input_formats)),
            list(map(_argument, made, declared.outputs, declared.output_formats)),
            {names[name]: value for name, value in attrs.items()},
        )


def _argument(value: Any, dtype: host.DataType, form: str) -> host.Argument:
    def tensor(each: TensorDesc) -> host.Tensor:
        data = None if each.values is None else np.array(each.values, dtype.numpy).tobytes()
        return host.Tensor(each.shape, dtype, form, data)

    return list(map(tensor, value)) if isinstance(value, TensorList) else value and tensor(value)


def _guessed(blanks: Sequence[TensorDesc], first: Sequence[TensorDesc]) -> tuple[Shape, ...]:
    """What the caller gave, or else the first input's: member by member, if both are lists."""
    return tuple(
        first[min(at, len(first) - 1)].shape if each.shape == UNKNOWN and first else each.shape
        for at, each in enumerate(blanks)
    )


def _like(blank: Any, shapes: Sequence[Shape]) -> Any:
    described = [TensorDesc(shape, blank.dtype) for shape in shapes]
    return TensorList(described) if isinstance(blank, TensorList) else blank and described[0]


def _is_known(shape: Shape) -> bool:
    return min(shape, default=0) >= 0


def _check_blocks(blocks: int) -> None:
    if not 1 <= blocks <= _MOST_BLOCKS:
        finding = Finding(
            "launch-bound",
            f"the tiling accepts the call and asks for {blocks:,} blocks, "
            f"but a launch has from 1 to {_MOST_BLOCKS:,}",
            "give SetBlockDim a count in that range for every shape, or refuse the call",
        )
        raise KernelError(report("the host code", [finding]), [finding])
