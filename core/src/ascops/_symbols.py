"""Numbers that record what is done to them, so that native/recordings.cpp can do it again.

Arithmetic on a `Symbol` gives a symbol. A comparison gives a plain bool, and leaves a guard that
other sizes must pass too. Whatever else needs the value, such as `range` or `hash`, pins it: from
then on the symbol is a constant, and the recording serves only sizes that give it that value.
"""

import math
import operator
import struct
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T", int, float)

Operand = tuple[int, int]
"""A slot, and the bits of a constant. One of them is 0."""

_INT64 = range(-(1 << 63), 1 << 63)
_EXACT = range(-(1 << 53), (1 << 53) + 1)  # As floats.


class Op(IntEnum):
    """Each does what Python does. A replay stops at one that fails or leaves 64 bits."""

    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    FLOOR_DIVIDE = 3
    MODULO = 4
    SHIFT_LEFT = 5
    SHIFT_RIGHT = 6
    LESSER = 7
    GREATER = 8
    BIT_LENGTH = 9
    TO_FLOAT = 10
    FLOAT_ADD = 11
    FLOAT_SUBTRACT = 12
    FLOAT_MULTIPLY = 13
    FLOAT_DIVIDE = 14
    TO_FLOAT32 = 15
    IS_LESS = 16
    IS_AT_MOST = 17
    IS_EQUAL = 18
    IS_UNEQUAL = 19
    CEIL_DIVIDE = 20


_SAME_ON_THE_RIGHT = {
    **dict.fromkeys((Op.ADD, Op.SUBTRACT, Op.SHIFT_LEFT, Op.SHIFT_RIGHT), 0),
    **dict.fromkeys((Op.MULTIPLY, Op.FLOOR_DIVIDE, Op.CEIL_DIVIDE), 1),
}
_SAME_ON_THE_LEFT = {Op.ADD: 0, Op.MULTIPLY: 1}
_MAY_RAISE = {
    Op.FLOOR_DIVIDE,
    Op.CEIL_DIVIDE,
    Op.MODULO,
    Op.SHIFT_LEFT,
    Op.SHIFT_RIGHT,
    Op.FLOAT_DIVIDE,
}


class Tape:
    """One recording. An instruction is written only once a guard or a result needs it."""

    def __init__(self, sizes: int) -> None:
        self.code: list[int] = []
        self._next_slot = 1 + sizes
        self._made: dict[tuple[Op, object, object], Any] = {}
        self._symbols: list[Symbol] = []

    def size(self, index: int, value: int) -> Any:
        return self._symbol(value, None, 1 + index)

    def apply(self, op: Op, a: Any, b: Any, value: Any) -> Any:
        if (known := self._made.get(key := (op, _name(a), _name(b)))) is None:
            known = self._made[key] = self._symbol(value, (op, a, b), 0)
        return known

    def guard(self, op: Op, a: Any, b: Any) -> None:
        if (key := (op, _name(a), _name(b))) not in self._made:
            self._made[key] = self._write(op, a, b)

    def operand(self, number: Any) -> Operand:
        if type(number) is not Symbol or number.tape is not self:
            return 0, _bits(plain(number))
        if number.source:
            number.slot, number.source = self._write(*number.source), None
        return number.slot, 0

    def close(self) -> None:
        """A symbol that outlives its recording, as in a rule's own cache, is a constant."""
        for symbol in self._symbols:
            symbol.tape = symbol.source = None

    def _symbol(self, value: Any, source: tuple[Op, Any, Any] | None, slot: int) -> "Symbol":
        symbol = Symbol()
        symbol.value, symbol.tape, symbol.source, symbol.slot = value, self, source, slot
        self._symbols.append(symbol)
        return symbol

    def _write(self, op: Op, a: Any, b: Any) -> int:
        instruction = (op, *self.operand(a), *self.operand(b))
        self.code += instruction
        self._next_slot += 1
        return self._next_slot - 1


def _name(number: Any) -> object:
    return (id(number),) if type(number) is Symbol else _bits(number)


def _bits(number: Any) -> int:
    if isinstance(number, float):
        return int.from_bytes(struct.pack("<d", number), "little", signed=True)
    return operator.index(number)


def plain(number: Any) -> Any:
    """The value that a number has in this recording. It leaves no guard."""
    return number.value if type(number) is Symbol else number


def is_symbol(number: object) -> bool:
    return type(number) is Symbol and number.tape is not None


def pinned(number: Any) -> Any:
    if type(number) is not Symbol:
        return number
    if tape := number.tape:
        tape.guard(Op.IS_EQUAL, number, number.value)
        number.tape = None
    return number.value


def _operands(a: Any, b: Any) -> tuple[Tape | None, Any, Any, Any, Any]:
    """Their tape, if an instruction can take them; each as a symbol or a constant; their values."""
    x, y, tape = a, b, None
    if type(a) is Symbol:
        x = a.value
        if (tape := a.tape) is None:
            a = x
    if type(b) is Symbol:
        y = b.value
        if b.tape is None:
            b = y
        elif tape is None:
            tape = b.tape
        elif b.tape is not tape:
            return None, a, b, pinned(a), pinned(b)
    if type(x) in (int, float, bool) and type(y) in (int, float, bool):
        return tape, a, b, x, y
    return None, a, b, pinned(a), pinned(b)


def _compute(function: Callable[..., Any], op: Op | None, real: Op | None, a: Any, b: Any) -> Any:
    tape, a, b, x, y = _operands(a, b)
    value = function(x, y)
    if tape is None:
        return value
    if type(value) is float:
        op = real
        if op and math.isfinite(x + y + value) and _is_exact(x) and _is_exact(y):
            a, b = _as_float(tape, a), _as_float(tape, b)
        else:
            op = None
    elif op is not None and x in _INT64 and y in _INT64 and value in _INT64:
        if b is y and _SAME_ON_THE_RIGHT.get(op) == y:
            return a
        if a is x and _SAME_ON_THE_LEFT.get(op) == x:
            return b
    else:
        op = None
    if op is None:
        return function(pinned(a), pinned(b))
    result = tape.apply(op, a, b, value)
    if op in _MAY_RAISE and type(b) is Symbol:
        tape.operand(result)
    return result


def _is_exact(number: float) -> bool:
    return type(number) is float or number in _EXACT


def _as_float(tape: Tape, number: Any) -> Any:
    if type(plain(number)) is float:
        return number
    if type(number) is not Symbol:
        return float(number)
    return tape.apply(Op.TO_FLOAT, number, 0, float(number.value))


def _compare(holds: Op, otherwise: Op, function: Callable[..., Any], a: Any, b: Any) -> Any:
    """`otherwise` takes the operands the other way round."""
    if not isinstance(a, int | float | np.generic | np.ndarray) or not isinstance(
        b, int | float | np.generic | np.ndarray
    ):
        return NotImplemented
    tape, a, b, x, y = _operands(a, b)
    if tape is None or a is b:
        return function(x, y)
    if type(x) is float or type(y) is float:
        return function(pinned(a), pinned(b))
    result = function(x, y)
    if x in _INT64 and y in _INT64:  # Or else every symbol would give the same.
        tape.guard(*((holds, a, b) if result else (otherwise, b, a)))
    return result


def _arithmetic(function: Callable[..., Any], op: Op | None, real: Op | None = None) -> Any:
    return (
        lambda self, other: _compute(function, op, real, self, other),
        lambda self, other: _compute(function, op, real, other, self),
    )


def _pinning(function: Any) -> Any:
    return lambda self, *others: function(pinned(self), *map(pinned, others))


class Symbol:
    """An int or a float. It derives from neither, or C code would read its value unseen."""

    __slots__ = ("slot", "source", "tape", "value")

    value: Any
    tape: Tape | None
    """None once it is a constant."""
    source: tuple[Op, Any, Any] | None
    """Its instruction, until that is written."""
    slot: int

    __array_ufunc__ = None

    __add__, __radd__ = _arithmetic(operator.add, Op.ADD, Op.FLOAT_ADD)
    __sub__, __rsub__ = _arithmetic(operator.sub, Op.SUBTRACT, Op.FLOAT_SUBTRACT)
    __mul__, __rmul__ = _arithmetic(operator.mul, Op.MULTIPLY, Op.FLOAT_MULTIPLY)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv, None, Op.FLOAT_DIVIDE)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv, Op.FLOOR_DIVIDE)
    __mod__, __rmod__ = _arithmetic(operator.mod, Op.MODULO)
    __lshift__, __rlshift__ = _arithmetic(operator.lshift, Op.SHIFT_LEFT)
    __rshift__, __rrshift__ = _arithmetic(operator.rshift, Op.SHIFT_RIGHT)
    __and__ = __rand__ = _pinning(operator.and_)
    __or__ = __ror__ = _pinning(operator.or_)
    __pow__, __rpow__ = _pinning(pow), _pinning(lambda power, base: base**power)
    __index__, __int__, __float__ = map(_pinning, (operator.index, int, float))
    __round__, __floor__, __ceil__ = map(_pinning, (round, math.floor, math.ceil))
    __hash__, __repr__, __format__ = map(_pinning, (hash, repr, format))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return type(self.value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(pinned(self), dtype)

    def __lt__(self, other: Any) -> Any:
        return _compare(Op.IS_LESS, Op.IS_AT_MOST, operator.lt, self, other)

    def __gt__(self, other: Any) -> Any:
        return _compare(Op.IS_LESS, Op.IS_AT_MOST, operator.lt, other, self)

    def __le__(self, other: Any) -> Any:
        return _compare(Op.IS_AT_MOST, Op.IS_LESS, operator.le, self, other)

    def __ge__(self, other: Any) -> Any:
        return _compare(Op.IS_AT_MOST, Op.IS_LESS, operator.le, other, self)

    def __eq__(self, other: object) -> Any:
        return _compare(Op.IS_EQUAL, Op.IS_UNEQUAL, operator.eq, self, other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Any:
        return -1.0 * self if type(self.value) is float else 0 - self

    def __abs__(self) -> Any:
        if type(self.value) is float:
            return abs(pinned(self))
        return _either(max, Op.GREATER, self, -self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def bit_length(self) -> Any:
        length = self.value.bit_length()
        return self.tape.apply(Op.BIT_LENGTH, self, 0, length) if self.tape else length


def ceil_div(a: int, b: int) -> int:
    if type(a) is Symbol or type(b) is Symbol:  # type: ignore[comparison-overlap]
        return _compute(ceil_div, Op.CEIL_DIVIDE, None, a, b)
    return -(-a // b)


def lesser(first: T, *others: T) -> T:
    """`min`, but with no guard: one recording of a plan serves whichever is the least."""
    for other in others:
        first = _either(min, Op.LESSER, first, other)
    return first


def greater(first: T, *others: T) -> T:
    """The same for `max`."""
    for other in others:
        first = _either(max, Op.GREATER, first, other)
    return first


def _either(function: Callable[..., Any], op: Op, a: Any, b: Any) -> Any:
    if a is b or not (type(a) is Symbol or type(b) is Symbol):
        return function(a, b)
    if type(plain(a)) is type(plain(b)) is int:
        return _compute(function, op, None, a, b)
    return function(a, b)


def as_field(symbol: Any, code: str) -> Any:
    """What gives the bytes of a field of that `struct` code. Its guards keep it within range."""
    tape, value = symbol.tape, symbol.value
    if code == "?":
        return bool(symbol)
    if code == "f":
        bits = int.from_bytes(struct.pack("<f", value), "little")
        field = tape.apply(Op.TO_FLOAT32, _as_float(tape, symbol), 0, bits)
        tape.operand(field)
        return field
    if code != "q":
        limit = 1 << 8 * struct.calcsize(code) - code.islower()
        tape.guard(Op.IS_AT_MOST, -limit * code.islower(), symbol)
        if limit in _INT64:
            tape.guard(Op.IS_LESS, symbol, limit)
    return symbol


def index(value: Any) -> Any:
    """`operator.index`, which leaves a symbol free."""
    return value if is_symbol(value) and type(value.value) is int else operator.index(value)
