"""What each argument of an operator might be, given its main shape: the most natural first.

A name is only a hint. It orders the choices, and the tiling and the checker decide among them.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascops import DType, Shape
from ascops_devkit.check._case import INFERRED, Tensor
from ascops_devkit.check._report import counted
from ascops_devkit.check._subject import Attribute, Parameter, Subject, dtype_code, is_integer
from ascops_devkit.check._values import limits

MEMBERS = 2
"""Of a list."""
DEFAULT = object()
"""For an attribute that is left at its default, or an output that is left to inference."""


@dataclass(frozen=True)
class Choice:
    words: str
    """Such as "a scalar"."""
    make: Callable[[Shape], Any]
    is_hinted: bool = False
    """Whether the argument's name speaks for it."""
    is_known: bool = False
    """Whether the other arguments settle it."""


ABSENT = Choice("absent", lambda s: None)
_LEFT_OUT = Choice("its default", lambda s: DEFAULT)
_Table = Mapping[str, Callable[[Shape], Any]]

MAIN = "the main shape"
_SHAPES: _Table = {
    MAIN: lambda s: s,
    "one element": lambda s: (1,),
    "the last axis": lambda s: s[-1:],
    "the first axis": lambda s: s[:1],
    "all but the last axis": lambda s: s[:-1] or (1,),
    "a last axis of 1": lambda s: (*s[:-1], 1),
    "the second axis": lambda s: s[1:2] or s,
    "all but the first axis": lambda s: s[1:] or (1,),
    "the axes reversed": lambda s: s[::-1],
    "the last axis squared": lambda s: s[-1:] * 2,
    "half of the last axis": lambda s: (*s[:-1], s[-1] // 2),
    "twice the first axis": lambda s: (2 * s[0], *s[1:]),
    "a scalar": lambda s: (),
}
_SHAPE_HINTS = {
    r"gamma|bias": ("the last axis",),
    r"^(mean|rstd|variance)$": ("a last axis of 1", "all but the last axis"),
}
_SCALAR = re.compile(r"^(alpha|beta\d?|scalar|lr|eps\w*|step|min|max)$|(^|_)values?(_m..)?$")

_NUMBERS: _Table = {
    "1": lambda s: 1,
    "0": lambda s: 0,
    "2": lambda s: 2,
    "8": lambda s: 8,
    "the last axis's number": lambda s: len(s) - 1,
    "the last axis's length": lambda s: s[-1],
    "the first axis's length": lambda s: s[0],
    "the shortest axis's length": min,
    "the count of elements": math.prod,
    "half of the last axis": lambda s: max(1, s[-1] // 2),
    "the main shape": lambda s: s,
    "a 1 for each axis": lambda s: (1,) * len(s),
    "a 0 for each axis": lambda s: (0,) * len(s),
    "the axes' numbers": lambda s: range(len(s)),
    "the axes' numbers reversed": lambda s: range(len(s))[::-1],
    "the strides of the main shape": lambda s: [math.prod(s[i + 1 :]) for i in range(len(s))],
    "a 2 for the first axis": lambda s: (2, *[1] * (len(s) - 1)),
    "the last axis in halves": lambda s: (s[-1] // 2, s[-1] - s[-1] // 2),
    "a pair of 1s for each axis": lambda s: [(1, 1)] * len(s),
    "1s at the last two axes' ends": lambda s: [int(i < 4) for i in range(2 * len(s))][::-1],
    "a pair of 1s": lambda s: (1, 1),
    "a pair of 2s": lambda s: (2, 2),
    "two pairs of 0s": lambda s: [(0, 0)] * 2,
}
_NUMBER_HINTS = {
    r"^(keep_?dims?|num_axes)$": ("1", "0"),
    r"(^|_)(axis|axes|dims?|dimension)$": ("the last axis's number", "0", "the axes' numbers"),
    r"perm": ("the axes' numbers reversed",),
    r"^pad(ding)?s$": (
        *("a pair of 1s for each axis", "1s at the last two axes' ends"),
        *("a pair of 1s", "two pairs of 0s"),
    ),
    r"crops": ("two pairs of 0s",),
    r"ksize|kernel|block_": ("a pair of 2s", "2"),
    r"splits$": ("the last axis in halves",),
    r"multiples|repeats": ("a 2 for the first axis",),
    r"storage_offset": ("0",),
    r"begin|start|offset": ("a 0 for each axis", "0"),
    r"(^|_)stride$": ("the strides of the main shape", "1"),
    r"stride|step$|delta|dilation": ("a 1 for each axis", "1"),
    r"^(end|stop|limit)\d?$": ("the main shape", "the shortest axis's length"),
    r"shape|sizes?$": ("the main shape", "8"),
    r"rows$": ("the first axis's length",),
    r"col(umn)?s$": ("the last axis's length",),
    r"^k$": ("half of the last axis",),
    r"depth|bins|classes": ("8",),
}
# An operator with no data to read makes as many elements as its numbers say.
_MAKER_HINTS = {
    r"^(dims|shape)$": ("the main shape",),
    r"^(end|stop|limit|num|steps)$": ("the count of elements",),
    r"^start$": ("0",),
    r"^(step|delta)$": ("1",),
}
_IS_COUNT = re.compile(r"^(n|num(_\w+)?)$")
_IS_POSITIVE = re.compile(r"depth|rows$|cols$|stride\d?$|^end\d?$|tiles|classes|kernel|dilation")
_IS_DTYPE = re.compile(r"dtype$|^(dst|out(put)?)_type$|^tout$")
_WORDS = ("", "ND", "NCHW", "NHWC", "mean", "sum", "none", "constant", "reflect")


def holds_numbers(subject: Subject, each: Parameter) -> bool:
    """Whether an input holds sizes, axes and the like, and not data."""
    named = _hinted(_NUMBER_HINTS, each.name)
    return not each.is_list and (
        (each.by_value and not re.fullmatch(r"x\d?|self|other", each.name))
        or (bool(named) and each.name in subject.always_integer and len(subject.inputs) > 1)
    )


def for_input(subject: Subject, each: Parameter, dtype: DType) -> list[Choice]:
    absent = [ABSENT] if each.optional else []
    data = [other for other in subject.inputs if not holds_numbers(subject, other)]
    if each not in data:
        choices = _numbers(subject, each.name)
        return [*(_through(lambda v: _holding(v, dtype), c) for c in choices), *absent]
    hints = _hinted(_SHAPE_HINTS, each.name) if each != data[0] else ()
    # The second of two, as in an assignment, is more often a tensor.
    if _SCALAR.search(each.name.lower()) and (len(subject.inputs) > 2 or each == data[0]):
        hints = ("one element",) if each != subject.inputs[0] else ()
    choices = _shapes(each, hints)
    return choices[:1] if each == subject.inputs[0] else [*choices, *absent]


def for_output(subject: Subject, each: Parameter) -> list[Choice]:
    shapes = _shapes(each, _hinted(_SHAPE_HINTS, each.name))
    if not subject.needs_shape(each):  # But inference may leave it open, or be wrong.
        return [_LEFT_OUT, *shapes]
    if subject.infers_shapes:
        return [_fixed_list(count) for count in (MEMBERS, MEMBERS + 1, 1)]
    return shapes


def for_attribute(
    subject: Subject, each: Attribute, dtypes: Mapping[str, DType], known: Iterable[Any]
) -> list[Choice]:
    """`known` are values that the project itself uses."""
    name = each.name.lower()
    default = [] if each.required else [_LEFT_OUT]
    if each.kind is int and not each.depth:
        if _IS_DTYPE.search(name):
            # Of several outputs, it is the last or the integer one whose dtype is a choice.
            outputs = [dtypes[output.name] for output in subject.outputs][::-1]
            outputs.sort(key=lambda dtype: not is_integer(dtype))
            return [*_constants(map(dtype_code, outputs), is_known=True), *default]
        if _IS_COUNT.search(name) and subject.lists:
            return [*_constants([MEMBERS], is_known=True), *default]
    if each.kind is int:
        numbers = _numbers(subject, name)
        if each.depth:
            others = [_through(lambda v: _nested(v, each.depth), c) for c in numbers]
        else:
            others = [c for c in numbers if isinstance(c.make((2, 2)), int)]
        # An OpDef that states no default gets 0, which no caller gives for these.
        is_unset = each.default == 0 and _IS_POSITIVE.search(name)
        return [*others, *default] if is_unset else [*default, *others]
    usual: Mapping[type, tuple[Any, ...]] = {bool: (False, True), float: (1.0, 2.0), str: _WORDS}
    values = [[value] * MEMBERS if each.depth else value for value in usual[each.kind]]
    return [*default, *_constants([*known, *values])]


def _hinted(hints: Mapping[str, tuple[str, ...]], name: str) -> tuple[str, ...]:
    return next((each for pattern, each in hints.items() if re.search(pattern, name.lower())), ())


def _ordered(table: _Table, first: Sequence[str]) -> list[Choice]:
    return [
        Choice(words, table[words], words in first) for words in dict.fromkeys([*first, *table])
    ]


def _shapes(each: Parameter, first: Sequence[str]) -> list[Choice]:
    count = MEMBERS if each.is_list else 1
    return [_through(lambda s: Tensor((s,) * count), c) for c in _ordered(_SHAPES, first)]


def _fixed_list(count: int) -> Choice:
    return Choice(counted(count, "member"), lambda s: Tensor((INFERRED,) * count))


def _numbers(subject: Subject, name: str) -> list[Choice]:
    reads = subject.inputs and not subject.inputs[0].by_value
    siblings = " ".join(each.name for each in subject.inputs)
    if name == "size" and not re.search("begin|offset|stride", siblings):
        return _ordered(_NUMBERS, ["8"])  # A count, such as of bins, and not a slice's shape.
    makers = () if reads or subject.lists else _hinted(_MAKER_HINTS, name)
    return _ordered(_NUMBERS, [*makers, *_hinted(_NUMBER_HINTS, name)])


def _constants(values: Iterable[Any], *, is_known: bool = False) -> list[Choice]:
    def constant(value: Any) -> Choice:
        return Choice(repr(value), lambda s: value, is_known, is_known)

    return list({repr(value): constant(value) for value in values}.values())


def _through(convert: Callable[[Any], Any], choice: Choice) -> Choice:
    return Choice(choice.words, lambda s: convert(choice.make(s)), choice.is_hinted)


def _holding(value: Any, dtype: DType) -> Tensor:
    numbers = np.atleast_1d(value)
    most = int(min(limits(dtype)[1], 1 << 62))
    return Tensor((numbers.shape,), tuple(np.minimum(numbers, most).ravel().tolist()))


def _nested(value: Any, depth: int) -> Any:
    return (np.ravel(value) if depth == 1 else np.atleast_2d(value)).tolist()
