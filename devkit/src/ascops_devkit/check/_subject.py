"""A project's operator on one chip: what it declares, and how to plan and run a case of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import ascops
from ascops import FLOATS, DType, Plan, TensorDesc
from ascops_devkit.check._case import Case, Tensor
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.project import ProjectOperator
from ascops_devkit.project.host import DATA_TYPES

_KINDS = {"Bool": bool, "Int": int, "Float": float, "String": str}
_COMMONEST = (*FLOATS, np.dtype(np.int32))


@dataclass(frozen=True)
class Parameter:
    name: str
    is_list: bool = False
    optional: bool = False
    by_value: bool = False
    """Whether host code may read its elements."""


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: type
    """bool, int, float or str."""
    depth: int = 0
    """1 for a list of those, and 2 for a list of lists."""
    required: bool = False
    default: Any = None


class Subject:
    def __init__(self, operator: ProjectOperator, chip: str) -> None:
        self._operator = operator
        self.name, self.project = operator.name, operator.project
        self.platform = ascops.platform(chip)
        self.auto_sync = operator.auto_sync(chip)
        self.infers_shapes = operator.infers_shapes(chip)
        declared = {name for row in operator.rows(chip) for name in row.dtypes}
        self.inputs = [
            Parameter(each.name, each.is_list, each.optional, each.value_dependent)
            for each in operator.inputs
            if each.name in declared
        ]
        self._rows = [row for row in operator.rows(chip) if not row.unusable]
        self.unusable_rows = Counter(row.unusable for row in operator.rows(chip) if row.unusable)
        self.outputs = [
            Parameter(e.name, e.is_list) for e in operator.outputs if e.name in declared
        ]
        self.sides = self.inputs, self.outputs
        self.lists = {each.name for side in self.sides for each in side if each.is_list}
        self.attrs = [
            Attribute(
                a.name,
                _KINDS[a.kind.replace("List", "")],
                a.kind.count("List"),
                a.required,
                a.default,
            )
            for a in operator.attrs
        ]
        self.rows: list[Mapping[str, Any]] = [row.dtypes for row in self._rows]
        """The commonest dtypes first."""
        self.rows.sort(key=self._rarity)
        self.always_integer = {
            each.name for each in self.inputs if all(is_integer(r[each.name]) for r in self.rows)
        }

    def main_dtype(self, row: Mapping[str, DType]) -> DType:
        """That of the first tensor of data."""
        return row[next(e.name for side in self.sides for e in side if not e.by_value)]

    def is_in_place(self, output: Parameter) -> bool:
        return any(each.name == output.name for each in self.inputs)

    def needs_shape(self, output: Parameter) -> bool:
        """Whether the caller must say what shape it has, or how many members."""
        counted = not output.is_list or any(each.is_list for each in self.inputs)
        return not (self.is_in_place(output) or (self.infers_shapes and counted))

    def plan(self, case: Case, values: Mapping[str, Any]) -> Plan:
        """`values` has the arrays of the inputs that host code may read."""

        def described(name: str, tensor: Tensor | None) -> Any:
            if tensor is None or name in values:
                return values.get(name)
            members = [TensorDesc(shape, case.dtypes[name]) for shape in tensor.shapes]
            return members if name in self.lists else members[0]

        def shapes(name: str) -> Any:
            tensor = case.outputs.get(name)
            return tensor and (list(tensor.shapes) if name in self.lists else tensor.shapes[0])

        return self._operator.plan(
            self.platform,
            [described(each.name, case.inputs.get(each.name)) for each in self._operator.inputs],
            case.attrs,
            row=next(row for row in self._rows if row.dtypes == case.dtypes),
            shapes=[shapes(each.name) for each in self._operator.outputs],
        )

    def run(self, plan: Plan, inputs: Mapping[str, Any]) -> dict[str, Any]:
        arrays = [inputs.get(each.name) for each in self._operator.inputs]
        with ascops.using(CheckedBackend(), self.platform):
            results = self._operator.launch(plan, arrays, [None] * len(plan.outputs))
        named = dict(zip(plan.outputs, results, strict=True))
        return {each.name: named[each.name] for each in self.outputs}

    def _rarity(self, row: Mapping[str, DType]) -> tuple[int, int]:
        ranks = {dtype: rank for rank, dtype in enumerate(_COMMONEST)}
        rare = sum(dtype not in ranks for dtype in row.values())
        return ranks.get(self.main_dtype(row), len(ranks)), rare


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def dtype_code(dtype: DType) -> int:
    """As an attribute such as `dst_type` names it."""
    return next(
        code for code, each in DATA_TYPES.items() if each.numpy is not None and each.numpy == dtype
    )
