"""Makes a new shape cheap. A family's calls differ only in their sizes, so its planning is recorded
once for each way that it can go, and the native module replays it.
"""

import itertools
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascops import _native
from ascops._arguments import check_shape, describe
from ascops._call import Call
from ascops._cpu import program_sizes
from ascops._declaration import Input
from ascops._memory import require_memory
from ascops._plan import Plan, TilingData
from ascops._symbols import Op, Tape, plain
from ascops._tensors import FIRST_VALUES, Summary, TensorDesc, TensorList, UnreadValues
from ascops.lists import members

_PLANNED_FIRST = 1  # A recording costs a few plans, and many families have one shape.
_MOST_RECORDINGS = 96
_PATIENCE = 4096  # After so many calls that no recording served, the sizes have moved on.

Planner = Callable[[tuple[Any, ...]], Plan]
"""It takes a description of each input."""


class History:
    """Which sizes have changed from call to call, and which of them have always been equal."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.calls = 0
        self.first = tuple(sizes)
        self.changed = [False] * len(sizes)
        self.leaders = [0] * len(sizes)
        """For each size, the first that has always equalled it."""

    def note(self, sizes: Sequence[int]) -> None:
        groups: dict[tuple[int, int], int] = {}
        pairs = enumerate(zip(self.leaders, sizes, strict=True))
        self.leaders = [groups.setdefault(pair, index) for index, pair in pairs]
        triples = zip(self.changed, self.first, sizes, strict=True)
        self.changed = [changed or first != size for changed, first, size in triples]
        self.calls += 1


class Family(NamedTuple):
    recordings: object
    calls: list[Call]
    """One for each recording. A dtype stands for each output that it makes."""
    history: History
    scope: object
    """As for a `Call`."""

    @classmethod
    def starting_with(cls, sizes: Sequence[int], scope: object) -> "Family":
        return cls(_native.recordings(), [], History(sizes), scope)

    @property
    def is_stale(self) -> bool:
        return self.history.calls >= _PATIENCE

    def wants_recording(self, sizes: Sequence[int]) -> bool:
        """Call it once for each call that had to be planned."""
        self.history.note(sizes)
        return 0 < self.history.calls - _PLANNED_FIRST <= _MOST_RECORDINGS


class Planned(NamedTuple):
    """A call that has passed its checks."""

    declared: Sequence[Input]
    given: Sequence[Any]
    arrays: Sequence[Any]
    out: Sequence[Any]
    plan: Plan
    call: Call


def record(family: Family, sizes: Sequence[int], planned: Planned, planner: Planner) -> None:
    """Plans the call again, on symbols. If that goes any differently, the family gets nothing."""
    tape = Tape(len(sizes))
    try:
        _record(family, tape, sizes, planned, planner)
    except Exception:  # A rule needs real ints. These sizes have passed it, so nothing is wrong.
        pass
    finally:
        tape.close()


def _record(
    family: Family, tape: Tape, sizes: Sequence[int], planned: Planned, planner: Planner
) -> None:
    reader = _Reader(tape, sizes, family.history)
    given = itertools.chain(planned.given, itertools.repeat(None))
    plan = planner(tuple(map(reader.input, planned.declared, given, planned.arrays)))
    for tensor, value in zip(plan.outputs.values(), planned.out, strict=False):
        for each, member in zip(members(tensor), members(value), strict=False):
            if reader.layout(member.ndim)[0] != each.shape:
                return
    tensors = (*plan.tensors.values(), *plan.scratch.values())
    require_memory("", sum(each.nbytes for each in tensors if each) + plan.workspace_bytes)

    makers = iter(planned.call.outputs)
    made = [(name, next(makers)) for name in plan.outputs if name not in plan.inputs]
    new = [name for name, maker in made if callable(maker)]
    if _outline(plan) != _outline(planned.plan) or any(
        isinstance(plan.outputs[name], TensorList) for name in new
    ):
        return
    outputs = tuple(plan.outputs[name].dtype if name in new else maker for name, maker in made)
    results = [*program_sizes(plan), *_shapes(plan, new)]
    operands = _packed(part for each in results for part in tape.operand(each))
    fields = _packed(_fields(tape, plan))
    _native.add_recording(
        family.recordings,
        family.calls,
        planned.call._replace(outputs=outputs),
        planned.call.run,
        _packed(_shapes(planned.plan, new)),
        _packed(sizes),
        _packed(tape.code),
        operands,
        fields,
    )


def _packed(ints: Iterable[int]) -> bytes:
    return array("q", ints).tobytes()


def _shapes(plan: Plan, names: Sequence[str]) -> list[int]:
    tensors = (plan.outputs[name] for name in names)
    return [size for tensor in tensors for size in (tensor.ndim, *tensor.shape)]


def _fields(tape: Tape, plan: Plan) -> Iterator[int]:
    for step, launch in enumerate(plan.launches):
        assert isinstance(launch.tiling, TilingData)
        for offset, size, value in launch.tiling.symbols:
            yield from (step, offset, size, *tape.operand(value))


def _outline(plan: Plan) -> object:
    """All that a replay takes as it is from the plan that has no symbols."""
    return (
        [(each.program, each.args, each.mix, bytes(each.tiling or b"")) for each in plan.launches],
        [*plan.scratch_bytes],
        [each and (each.dtype, each.strides is None) for each in plan.tensors.values()],
        [[member.ndim for member in members(each)] for each in plan.outputs.values()],
    )


class _Reader:
    """Turns a call's sizes, which lie as native/signature.h says, into descriptions."""

    def __init__(self, tape: Tape, sizes: Sequence[int], history: History) -> None:
        self._tape, self._sizes = tape, sizes
        self._leaders, self._changed = history.leaders, history.changed
        self._symbols: dict[int, Any] = {}
        self._position = 0

    def input(self, declared: Input, given: Any, array: Any) -> Any:
        described = None if array is None else describe(declared, array)
        if isinstance(described, TensorList):
            return TensorList(self._array(declared, each) for each in described)
        has_sizes = type(given) is np.ndarray or (
            declared.value_dependent and type(given) in (list, tuple)
        )
        return self._array(declared, described) if described and has_sizes else described

    def layout(self, rank: int, *, strided: bool = False) -> tuple[Any, Any]:
        shape, strides = self._take(rank), self._take(rank)
        return tuple(map(self._size, shape)), tuple(map(self._size, strides)) if strided else None

    def _array(self, declared: Input, described: TensorDesc) -> TensorDesc:
        shape, strides = self.layout(described.ndim, strided=described.strides is not None)
        check_shape(declared, shape)
        if not declared.value_dependent:
            return TensorDesc(shape, described.dtype, strides)
        values = [self._tape.size(i, self._sizes[i]) for i in self._take(3 + FIRST_VALUES)]
        return UnreadValues(shape, described.dtype, Summary(*values[:3]), values[3:])

    def _take(self, count: int) -> range:
        self._position += count
        return range(self._position - count, self._position)

    def _size(self, index: int) -> Any:
        """What has always held of a size is assumed, which makes for fewer decisions."""
        size = self._tape.size(index, self._sizes[index])
        if not self._changed[index]:
            assumed = plain(size)
        elif (assumed := self._symbols.setdefault(self._leaders[index], size)) is size:
            return size
        self._tape.guard(Op.IS_EQUAL, size, assumed)
        return assumed
