"""The choices behind a case. Replaying them repeats it, and lowering them makes it smaller."""

import random
import re
from collections.abc import Callable, Sequence

from ascops import ArgumentError

Choices = tuple[int, ...]


class Tape:
    """Makes choices at random from a seed, or replays earlier ones, and records them."""

    def __init__(self, source: str | Sequence[int]) -> None:
        self._random = random.Random(source) if isinstance(source, str) else None
        self._replay = iter(() if isinstance(source, str) else source)
        self._made: list[int] = []

    def pick(self, low: int, high: int, sample: Callable[[random.Random], int]) -> int:
        if high < low:
            raise ArgumentError(f"a range to draw from must not be empty: it is {low} to {high}")
        value = sample(self._random) if self._random else low + next(self._replay, 0)
        value = max(low, min(value, high))
        self._made.append(value - low)
        return value

    @property
    def choices(self) -> Choices:
        return tuple(self._made)


def to_code(choices: Choices) -> str:
    return re.sub(r"(\.0)+$", "", ".".join(map(str, choices)))


def from_code(code: str) -> Choices:
    if not re.fullmatch(r"[0-9]{1,40}(\.[0-9]{1,40})*", code):
        raise ArgumentError(
            f"--case must be numbers joined by dots, as a failure prints it: it is {code[:80]!r}"
        )
    return tuple(map(int, code.split(".")))
