"""One call of a project's operator, in a form that a command line can repeat."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascops import DType, Shape

Number = int | float
INFERRED: Shape = (-2,)
"""For a member of a list of outputs: inference gives its shape, and the caller only the count."""


@dataclass(frozen=True)
class Between:
    """Values to draw, both ends included."""

    low: Number
    high: Number


@dataclass(frozen=True)
class Tensor:
    shapes: tuple[Shape, ...]
    """One, or one for each member of a list."""
    values: tuple[Number, ...] | Between | Path | None = None
    """Every element or one for all, a range, or a .npy file. None leaves them to be drawn."""

    @property
    def size(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes if shape != INFERRED)

    @property
    def is_drawn(self) -> bool:
        return isinstance(self.values, Between | None)

    def text(self, dtype: DType) -> str:
        """As `--input` takes it."""
        if isinstance(self.values, Path):
            return str(self.values)
        text = dtype.name + "".join("[?]" if s == INFERRED else _literal(s) for s in self.shapes)
        if isinstance(self.values, Between):
            return f"{text}:{self.values.low}..{self.values.high}"
        return f"{text}:{','.join(map(str, self.values))}" if self.values else text


@dataclass(frozen=True)
class Case:
    dtypes: Mapping[str, DType]
    """Its row: the dtype of every input and output."""
    inputs: Mapping[str, Tensor | None]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    """Those that are not left at their defaults."""
    outputs: Mapping[str, Tensor] = field(default_factory=dict)
    """Those whose shapes are not left to inference."""
    guesses: tuple[str, ...] = field(default=(), compare=False)
    """What was made up, where the tiling would have accepted something else."""
    guesses_numbers: bool = field(default=False, compare=False)
    """Whether a size, an axis or the like is among those."""
    origin: str | None = field(default=None, compare=False)
    """The row of a case table that it comes from."""

    @property
    def size(self) -> int:
        return sum(each.size for each in (*self.inputs.values(), *self.outputs.values()) if each)

    def options(self) -> list[tuple[str, str]]:
        """The options of `ascops check` that give this case."""
        inputs = (
            ("--input", f"{name}={each.text(self.dtypes[name]) if each else 'none'}")
            for name, each in self.inputs.items()
        )
        outputs = (
            ("--output", f"{name}={each.text(self.dtypes[name])}")
            for name, each in self.outputs.items()
        )
        attrs = (("--attr", f"{name}={_literal(value)}") for name, value in self.attrs.items())
        return [*inputs, *outputs, *attrs]

    def __str__(self) -> str:
        return " ".join(text for _, text in self.options()) or "no arguments"


def _literal(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{','.join(map(_literal, value))}]"
    return str(value)
