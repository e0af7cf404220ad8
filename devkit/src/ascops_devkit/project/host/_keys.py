"""Template keys: which of an entry's instantiations a tiling key stands for.

They are read from the kernel's text, as some hosts set a bare number and never see them.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascops import KernelError, Program, TilingError
from ascops_devkit.checker._program import preprocess
from ascops_devkit.project.host._types import DATA_TYPES

# These agree with ascendc/host_api/tiling/template_argument.h.
_RANGES, _LIST, _MIX = range(3)
_ANY = range(1000, 3000)  # ASCENDC_TPL_INPUT and ASCENDC_TPL_OUTPUT
_KERNEL_NAMES = """
    AIV_ONLY MIX_AIV_1_0 AIC_ONLY MIX_AIC_1_0 MIX_AIC_1_1 MIX_AIC_1_2 AICORE VECTORCORE MIX_AICORE
    MIX_VECTOR_CORE
"""
_KERNEL_TYPES: dict[int | None, str] = dict(enumerate(_KERNEL_NAMES.split()))
_NO_KEY = (1 << 64) - 1
_MOST_VALUES = 1 << 16

_MARKED = re.compile(r"ascops_key_(declared|selected)\b(.*?)ascops_key_end", re.DOTALL)
_MACRO = re.compile(r"ASCENDC_TPL_(\w+)_(?:DECL|SEL)\s*\(")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.BitOr: operator.or_,
    ast.LShift: lambda value, bits: value << min(bits, 64),
}


@dataclass(frozen=True)
class Choice:
    arguments: tuple[str, ...]
    """The entry's template arguments, as C++ writes them."""
    kernel_type: str | None
    """Such as "KERNEL_TYPE_AIV_ONLY"."""
    struct: str | None
    """The tiling struct, if it is not the default one."""
    deterministic: bool


@dataclass(frozen=True)
class _Parameter:
    name: str
    kind: str
    bits: int
    values: Sequence[int]


@dataclass(frozen=True)
class _Selection:
    values: Mapping[str, Sequence[int]]
    kernel_type: int | None
    struct: str | None
    deterministic: bool

    def allows(self, parameter: _Parameter, value: int) -> bool:
        listed = self.values.get(parameter.name, [value])
        return value in listed or (parameter.kind != "UINT" and any(e in _ANY for e in listed))


@dataclass(frozen=True)
class TemplateKey:
    parameters: tuple[_Parameter, ...]
    selections: tuple[_Selection, ...]

    def decode(self, key: int) -> Choice:
        """Raises `TilingError` if the vendor's build would make no kernel for the key."""
        if key == _NO_KEY:
            raise TilingError("the tiling chose template arguments outside every ASCENDC_TPL_SEL")
        values, rest = {}, key
        for each in self.parameters:
            last = each is self.parameters[-1]
            rest, stored = (0, rest) if last else divmod(rest, 1 << each.bits)
            if each.kind == "UINT" and stored >= len(each.values):
                raise TilingError(
                    f"the tiling key {key} is no template key: it picks value number {stored} "
                    f"of {each.name}, which has {len(each.values)}"
                )
            values[each.name] = each.values[stored] if each.kind == "UINT" else stored
        fitting = [
            selection
            for selection in self.selections
            if all(selection.allows(each, values[each.name]) for each in self.parameters)
        ]
        if not fitting:
            chosen = ", ".join(f"{name} = {value}" for name, value in values.items())
            raise TilingError(f"the tiling key {key} ({chosen}) is outside every ASCENDC_TPL_SEL")
        selection = min(fitting, key=lambda each: each.deterministic)
        shared = (values[each.name] for each in self.parameters if each.kind == "KERNEL_TYPE")
        kernel_type = _KERNEL_TYPES.get(next(shared, selection.kernel_type))
        return Choice(
            tuple(_argument(each, values[each.name]) for each in self.parameters),
            kernel_type and f"KERNEL_TYPE_{kernel_type}",
            selection.struct,
            selection.deterministic,
        )


def template_key(program: Program, arch: int) -> TemplateKey | None:
    """What the kernel declares, given its macros and its chip. The entry's name is not used."""
    code = preprocess(program, [], arch, ["-DASCOPS_LIST_TEMPLATE_KEYS"])
    start = code.find(b"ascops_key_")
    text = re.sub(r"(?m)^#.*$", "", code[start:].decode(errors="replace")) if start >= 0 else ""
    marked = dict(_MARKED.findall(text))
    if "declared" not in marked:
        return None
    try:
        parameters = tuple(_parameter(*each) for each in _macros(marked["declared"]))
        groups = _macros(marked.get("selected", ""))
        selections = tuple(_selection(",".join(inner)) for kind, inner in groups if kind == "ARGS")
    except (ValueError, SyntaxError, ZeroDivisionError, IndexError) as error:
        raise KernelError(f"the template key of {program.source} cannot be read: {error}") from None
    return TemplateKey(parameters, selections or (_Selection({}, None, None, False),))


def _argument(parameter: _Parameter, value: int) -> str:
    if parameter.kind == "BOOL":
        return "true" if value else "false"
    if parameter.kind != "DATATYPE":
        return str(value)
    if value not in DATA_TYPES or not (name := DATA_TYPES[value].c_name):
        raise TilingError(f"{parameter.name} must be a kernel's type: its code is {value}")
    return name


def _macros(text: str) -> Iterator[tuple[str, list[str]]]:
    """The kind and the arguments of each outermost `ASCENDC_TPL_<kind>_DECL` or `_SEL`."""
    at = 0
    while found := _MACRO.search(text, at):
        arguments, depth, at = [], 1, found.end()
        for mark in re.compile(r"[(),]").finditer(text, at):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if depth == 0 or (depth, mark[0]) == (1, ","):
                arguments.append(text[at : mark.start()].strip())
                at = mark.end()
            if depth == 0:
                break
        yield found[1], [each for each in arguments if each]


def _parameter(kind: str, arguments: Sequence[str]) -> _Parameter:
    name, *rest = arguments
    numbers = list(map(_number, rest))
    if kind == "UINT":
        return _Parameter(name, kind, min(numbers[0], 64), _expanded(numbers[1:]))
    return _Parameter(name, kind, 1 if kind == "BOOL" else 8, numbers)


def _selection(text: str) -> _Selection:
    values: dict[str, Sequence[int]] = {}
    own: dict[str, Any] = {"kernel_type": None, "struct": None, "deterministic": False}
    for kind, (first, *rest) in _macros(text):
        if kind == "KERNEL_TYPE":
            own["kernel_type"] = _number(first)
        elif kind == "DETERMINISTIC":
            own["deterministic"] = all(map(_number, (first, *rest)))
        elif kind == "TILING_STRUCT":
            own["struct"] = ", ".join((first, *rest))
        else:
            numbers = list(map(_number, rest))
            values[first] = _expanded(numbers) if kind == "UINT" else numbers
    return _Selection(values, **own)


def _expanded(numbers: Sequence[int]) -> list[int]:
    mode, *rest = numbers
    if mode == _LIST:
        return rest
    if mode not in (_RANGES, _MIX):
        raise ValueError(f"{mode} is none of the ASCENDC_TPL_UI_ modes")
    count, *rest = rest
    ranges = [range(rest[2 * at], rest[2 * at + 1] + 1) for at in range(count)]
    if sum(map(len, ranges)) > _MOST_VALUES:
        raise ValueError(f"a parameter has more than {_MOST_VALUES:,} values")
    return [value for each in (*ranges, rest[2 * count :]) for value in each]


def _number(text: str) -> int:
    def value(node: ast.expr) -> int:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return node.value
        if isinstance(node, ast.Name) and node.id in ("true", "false"):
            return node.id == "true"
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        raise ValueError(f"its values must be numbers or macros: one is {text}")

    plain = re.sub(r"\b(0[xX][\da-fA-F]+|\d+)[uUlL]+\b", r"\1", " ".join(text.split()))
    plain = re.sub(r"\b0(\d+)\b", r"0o\1", plain)
    return int(value(ast.parse(plain, mode="eval").body))
