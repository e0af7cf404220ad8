"""Tiling structs that the host declares by macros, laid out as they were compiled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    """A C++ number type, or the name of another struct."""
    offset: int
    count: int | None
    """The length of an array."""
    is_struct: bool


@dataclass(frozen=True)
class Struct:
    name: str
    size: int
    fields: tuple[Field, ...]

    @property
    def declaration(self) -> str:
        """For a kernel, after those of the structs that it holds."""
        lines = [
            f"  {each.type} {each.name}{'' if each.count is None else f'[{each.count}]'};\n"
            for each in self.fields
        ]
        return f"struct alignas(8) {self.name} {{\n{''.join(lines)}}};\n"


def struct(facts: Mapping[str, Any]) -> Struct:
    fields = tuple(Field(**each) for each in facts["fields"])
    return Struct(facts["name"], facts["size"], fields)
