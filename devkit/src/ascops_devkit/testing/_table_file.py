"""Reads a case table: CSV whose cells are Python-style literals."""

import ast
import csv
import io
import math
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascops import ArgumentError

_REQUIRED = ("op_name", "input_shapes", "input_dtypes")
_MOST_BYTES = 64 << 20
_MOST_SNIFFED = 1000  # Characters. The sniffer's time grows faster than its sample.
_ENABLED = dict.fromkeys(("", "1", "1.0", "true", "yes"), True)
_ENABLED |= dict.fromkeys(("0", "0.0", "false", "no"), False)
_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "nan": math.nan}


class SkipRow(Exception):
    """Its message says why the row cannot be run."""


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet counts."""
    cells: Mapping[str, str]
    surplus: bool
    """Whether it has text beyond the header's last column."""

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def value(self, column: str) -> Any:
        """None for an empty cell. A bare word is a string."""
        try:
            tree = ast.parse(self.text(column) or "None", mode="eval")
            return ast.literal_eval(_Words().visit(tree))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise self.refusal(column, "a Python-style literal, with straight quotes") from None

    def attributes(self) -> dict[str, Any]:
        attrs = self.value("attributes") or {}
        if not isinstance(attrs, dict) or not all(isinstance(name, str) for name in attrs):
            raise self.refusal("attributes", "a dict with names for keys")
        return attrs

    def require_enabled(self) -> None:
        if self.surplus:
            raise SkipRow(
                "it has more cells than the header; a cell that holds commas needs quotes"
            )
        if (enabled := _ENABLED.get(self.text("is_enabled").lower())) is None:
            raise self.refusal("is_enabled", "1, 0, TRUE or FALSE")
        if not enabled:
            raise SkipRow("is_enabled is off")

    def require_no_files(self, *columns: str) -> None:
        for column in columns:
            if self.text(column).lower() not in ("", "()", "[]", "{}", "none"):
                raise SkipRow(f"it takes data from files ({column}), which is not supported")

    def refusal(self, column: str, rule: str) -> SkipRow:
        return SkipRow(f"{column} must be {rule}: it is {_short(self.text(column))}")


class _Words(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_WORDS.get(node.id.lower(), node.id))


def is_shape(value: Any) -> bool:
    return isinstance(value, tuple | list) and all(type(n) is int and n >= 0 for n in value)


def read_rows(path: Path, delimiter: str | None = None) -> list[Row]:
    """The rows below the header, without the empty ones."""
    if (size := path.stat().st_size) > _MOST_BYTES:
        raise ArgumentError(f"--table must have at most {_MOST_BYTES:,} bytes: {path} has {size:,}")
    try:
        lines = list(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
    except UnicodeDecodeError:
        raise ArgumentError(
            f"--table must be UTF-8 text, and {path} is not; save it as 'CSV UTF-8'"
        ) from None
    delimiter = delimiter or _delimiter(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        records = [[cell.strip() for cell in record] for record in reader]
    except csv.Error as error:
        raise ArgumentError(
            f"{path}, line {reader.line_num}, is not CSV separated by {delimiter!r} "
            f"(--delimiter names another separator): {error}"
        ) from None
    start, columns = _header(path, records, delimiter)
    return [
        Row(number, dict(zip(columns, record, strict=False)), any(record[len(columns) :]))
        for number, record in enumerate(records[start:], start + 1)
        if any(record)
    ]


def _delimiter(lines: list[str]) -> str:
    """Only the header tells: the cells below it are full of commas."""
    named = (line for line in lines if sum(name in _column(line) for name in _REQUIRED) > 1)
    try:
        return csv.Sniffer().sniff(next(named, "").strip()[:_MOST_SNIFFED], ",;|\t").delimiter
    except csv.Error:  # Looking for the header then says what is wrong.
        return ","


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lower())


def _header(path: Path, records: list[list[str]], delimiter: str) -> tuple[int, list[str]]:
    """The header's row number and its columns. Titles may stand above it."""
    for number, record in enumerate(records, 1):
        columns = list(map(_column, record))
        if missing := [name for name in _REQUIRED if name not in columns]:
            if len(missing) < len(_REQUIRED):
                raise ArgumentError(f"{path}, row {number}: the header lacks {', '.join(missing)}")
            continue
        if twice := sorted({name for name in columns if name and columns.count(name) > 1}):
            raise ArgumentError(f"{path}, row {number}: the header repeats {_short(twice[0])}")
        return number, columns
    first = next((delimiter.join(record) for record in records if any(record)), "")
    raise ArgumentError(
        f"{path} must have a header with {', '.join(_REQUIRED)}, separated by {delimiter!r} "
        f"(--delimiter names another separator): it begins {_short(first)}"
    )


def _short(text: str) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = 100
    return shortener.repr(text)
