"""The cases in a project's own tables, which are in the format of the vendor's test kit."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascops import ArgumentError, AscopsError, DType
from ascops_devkit.check._case import INFERRED, Between, Case, Tensor
from ascops_devkit.check._given import as_dtype
from ascops_devkit.check._subject import Parameter, Subject, is_integer
from ascops_devkit.check._values import limits
from ascops_devkit.testing._table_case import for_each
from ascops_devkit.testing._table_file import Row, SkipRow, is_shape, read_rows

_ARCH_FOLDERS = {"arch22": 2201, "arch35": 3510}
_PLAIN_FORMATS = ("ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NONE")
_MOST_VALUES = 64


class Tables:
    """Every CSV file under the project's tests/ that has such a header."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._rows: list[tuple[str, Row]] = []
        self.unread: list[Path] = []
        for path in subject.project.case_tables:
            inside = path.relative_to(subject.project.folder)
            if {_ARCH_FOLDERS.get(part) for part in inside.parts} <= {None, subject.platform.arch}:
                try:
                    self._rows += ((f"{inside}, row {r.number}", r) for r in read_rows(path))
                except (ArgumentError, OSError):
                    self.unread.append(inside)
        self._rows = [each for each in self._rows if _is_for(each[1], subject.name)]

    def __len__(self) -> int:
        return len(self._rows)

    def cases(self, dtypes: Mapping[str, DType]) -> list[Case]:
        """Those of that row of dtypes that can be read, the smallest first."""
        cases = []
        for origin, row in self._rows:
            with contextlib.suppress(SkipRow, AscopsError):
                cases.append(_case(self._subject, row, dtypes, origin))
        return sorted(cases, key=lambda case: case.size)

    def attribute_values(self) -> dict[str, list[Any]]:
        known: dict[str, list[Any]] = {}
        for _, row in self._rows:
            with contextlib.suppress(SkipRow):
                for name, value in row.attributes().items():
                    known.setdefault(name, []).append(value)
        return known


def _is_for(row: Row, operator: str) -> bool:
    try:
        row.require_enabled()
        row.require_no_files("manual_input_binaries")
    except SkipRow:
        return False
    return row.text("op_name").replace("_", "").lower() == operator.replace("_", "").lower()


def _case(subject: Subject, row: Row, dtypes: Mapping[str, DType], origin: str) -> Case:
    attributes = row.attributes()
    inputs = _side(row, "input", subject.inputs, dtypes)
    outputs = _side(row, "output", subject.outputs, dtypes)
    for (name, tensor), stated in zip(list(inputs.items()), _ranges(row, len(inputs)), strict=True):
        if tensor:
            values = (
                _listed(attributes[name], tensor, dtypes[name]) if name in attributes else stated
            )
            inputs[name] = Tensor(tensor.shapes, values)
    attrs = {a.name: value for a in subject.attrs if (value := attributes.get(a.name)) is not None}
    needed = {
        e.name: t for e in subject.outputs if subject.needs_shape(e) and (t := outputs[e.name])
    }
    if subject.infers_shapes:
        needed = {name: Tensor((INFERRED,) * len(each.shapes)) for name, each in needed.items()}
    return Case(dtypes, inputs, attrs, needed, origin=origin)


def _side(
    row: Row, side: str, declared: Sequence[Parameter], dtypes: Mapping[str, DType]
) -> dict[str, Tensor | None]:
    entries = row.value(f"{side}_shapes") or ()
    entries = [entries] if entries and is_shape(entries) else entries
    if not isinstance(entries, tuple | list):
        raise row.refusal(f"{side}_shapes", "a shape for each tensor")
    names, formats = (for_each(row, f"{side}_{c}", len(entries)) for c in ("dtypes", "formats"))
    if [each.is_list for each in declared] == [True] and entries and is_shape(entries[0]):
        entries = [entries]  # A lone list may be written without its own brackets.
    if len(entries) > len(declared):
        raise row.refusal(f"{side}_shapes", "a shape for each tensor")
    tensors: dict[str, Tensor | None] = dict.fromkeys(each.name for each in declared)
    for each, entry, name, layout in zip(declared, entries, names, formats, strict=False):
        if entry is None:
            continue
        shapes = [entry] if is_shape(entry) else entry
        if not isinstance(shapes, tuple | list) or not all(map(is_shape, shapes)):
            raise row.refusal(f"{side}_shapes", "tuples of known sizes")
        if name is not None and as_dtype(_first(name)) != dtypes[each.name]:
            raise SkipRow("it is for another row of dtypes")
        if _first(layout).upper() not in _PLAIN_FORMATS:
            raise row.refusal(f"{side}_formats", "plain")
        tensors[each.name] = Tensor(tuple(map(tuple, shapes)))
    return tensors


def _first(entry: Any) -> str:
    return str(entry[0] if entry and isinstance(entry, tuple | list) else entry)


def _ranges(row: Row, count: int) -> list[Between | None]:
    """One that is missing or not finite gives way to the usual values."""

    def between(entry: Any) -> Between | None:
        ends = entry[:2] if isinstance(entry, tuple | list) else ()
        finite = all(type(end) in (int, float) and abs(end) < 1e300 for end in ends)
        return Between(*sorted(ends)) if len(ends) == 2 and finite else None

    try:
        value = row.value("input_data_ranges")
    except SkipRow:
        value = None
    entries = value if isinstance(value, tuple | list) and not between(value) else [value]
    entries = list(entries) * count if len(entries) == 1 else [*entries, *[None] * count]
    return list(map(between, entries[:count]))


def _listed(value: Any, tensor: Tensor, dtype: DType) -> tuple[Any, ...]:
    try:
        numbers = np.ravel(value)
    except ValueError:
        raise SkipRow("its values are ragged") from None
    least, most = limits(dtype) if is_integer(dtype) else (-math.inf, math.inf)
    if numbers.dtype.kind not in "biuf" or numbers.size not in (1, tensor.size):
        raise SkipRow("its values do not fit its shape")
    if numbers.size > _MOST_VALUES or (numbers < least).any() or (numbers > most).any():
        raise SkipRow("its values do not fit its dtype")
    return tuple(number + 0 for number in numbers.tolist())
