"""What an operator's `cases.py` draws from."""

import dataclasses
import math
import random
from collections.abc import Sequence
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ascops import FLOATS, Array, Platform, Shape
from ascops_devkit.testing._tape import Tape

T = TypeVar("T")

_SPECIAL = (0.0, -0.0, math.inf, -math.inf, math.nan)
_SHRUNKEN = {
    "ub_bytes": (65_536, 24_576, 12_288, 6_144),
    "cores": (1, 2, 3, 5, 8),
    "tile_elements": (64, 128, 192, 1024),
    "core_bytes": (1, 256, 2048),
    "stream_bytes": (0,),
    "max_threads": (32, 64, 256),
}
_CUBE_SHARES = {"l1_bytes": 2, "l0a_bytes": 0.5, "l0b_bytes": 0.5, "l0c_bytes": 1}
"""Of a shrunken UB."""


@final
class Draw:
    """Every choice must come from here, so that a case can be repeated and made smaller.

    A failing case shrinks towards low numbers, first options, and chances that do not come up.
    """

    platform: Platform
    """The case's platform. Most are shrunken, so that small data reaches the split variants."""
    budget: int
    """About the most elements that the largest tensor should have."""
    rng: np.random.Generator
    """For data that `floats` and `integers` cannot make; not for sizes or attributes."""

    def __init__(self, tape: Tape, platform: Platform) -> None:
        self._tape = tape
        self.platform = self._shrunken(platform)
        self.budget = self.choice((1 << 13, 1 << 16, 1 << 19), weights=(84, 15, 1))
        self.rng = np.random.default_rng(self.integer(0, 9999))

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return self._tape.pick(low, high, lambda source: source.randint(low, high))

    def choice(self, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
        indices = range(len(options))
        return options[
            self._tape.pick(0, len(options) - 1, lambda r: r.choices(indices, weights)[0])
        ]

    def chance(self, probability: float = 0.5) -> bool:
        return self.choice((False, True), (1 - probability, probability))

    def optional(self, value: T) -> T | None:
        """`value`, or None for an absent input."""
        return value if self.chance() else None

    def dtype(self) -> np.dtype[Any]:
        """float32, float16 or bfloat16."""
        return self.choice(FLOATS)

    def size(self, most: int | None = None, *, least: int = 1, edges: Sequence[int] = ()) -> int:
        """A size up to `most` (the budget), often at or beside a multiple of an edge.

        Blocks, repeats, tiles and cores are always edges. With `least=0`, a few sizes are 0.
        """
        high = max(self.budget if most is None else most, least, 1)
        tile, cores = self.platform.tile_elements, self.platform.cores
        known = (8, 16, 64, 256, cores, tile, tile, tile * cores, self.platform.max_threads)
        usable = [edge for edge in (*known, *edges, *edges) if 1 < edge <= high]

        def sample(source: random.Random) -> int:
            def spread(top: int) -> int:
                return int((top + 1) ** source.random())

            kind = source.random()
            if least == 0 and kind < 0.03:
                return 0
            if usable and kind < 0.5:
                edge = source.choice(usable)
                return edge * spread(high // edge) + source.choice((-1, 0, 1))
            return spread(high) if kind < 0.85 else source.randint(max(least, 1), high)

        return self._tape.pick(least, high, sample)

    def shape(self, elements: int, rank: int | None = None, *, most_rank: int = 8) -> Shape:
        """A shape that holds exactly `elements`: of `rank` axes, or of 1 to `most_rank`."""
        if rank is None:
            ranks = range(1, most_rank + 1)
            rank = self.choice(ranks, [1 / each for each in ranks])
        sizes = []
        for _ in range(rank - 1):
            small = [n for n in range(1, math.isqrt(elements) + 1) if elements % n == 0]
            divisors = sorted({*small, *(elements // n for n in small)}) or [1, 2, 3]
            sizes.append(self.choice(divisors))
            elements //= sizes[-1]
        return (*sizes, elements)[:rank]

    def shapes(self, most: int = 6) -> list[Shape]:
        """For a list of 1 to `most` tensors, of mixed ranks, that share the budget."""
        count = self.integer(1, most)
        sizes = [self.size(self.budget // count, least=0) for _ in range(count)]
        return [() if size == 1 and self.chance() else self.shape(size) for size in sizes]

    def floats(
        self,
        shape: Shape | int,
        dtype: DTypeLike,
        low: float = -2.0,
        high: float = 2.0,
        *,
        special: ArrayLike = _SPECIAL,
    ) -> Array:
        """Uniform values. One array in eight also has `special` ones: zeros, infinities, NaN."""
        values = np.array(self.rng.uniform(low, high, shape))
        pool = np.asarray(special, np.float64).ravel()
        sprinkled, repeated = self.chance(1 / 8), self.chance(1 / 16)
        if sprinkled and pool.size and values.size:
            places = self.rng.integers(-1, values.size, self.rng.integers(1, 4))
            values.flat[places] = self.rng.choice(pool, places.size)
        if repeated and values.ndim:  # Such an array may be passed as a broadcast.
            values[1:] = values[:1]
        with np.errstate(over="ignore"):
            return values.astype(dtype)

    def integers(self, shape: Shape | int, dtype: DTypeLike, low: int, high: int) -> Array:
        """From `low` to `high`, both included and both more common than the rest."""
        values = np.array(self.rng.integers(low, high, shape, np.dtype(dtype), endpoint=True))
        ends = self.rng.random(shape)
        values[ends < 0.1], values[ends > 0.9] = low, high
        return values

    def _shrunken(self, platform: Platform) -> Platform:
        shrink = self.chance(0.7)
        changes: dict[str, Any] = {}
        for field, smaller in _SHRUNKEN.items():
            real = getattr(platform, field)
            changes[field] = min(real, self.choice((real, *smaller)))
        changes["simt_ub_bytes"] = min(platform.simt_ub_bytes, changes["ub_bytes"])
        # The cube shrinks along with the vector cores, and takes no choices of its own.
        if changes["cores"] < platform.cores:
            changes["cube_cores"] = min(platform.cube_cores, changes["cores"])
        if (ub_bytes := changes["ub_bytes"]) < platform.ub_bytes:
            for field, share in _CUBE_SHARES.items():
                changes[field] = min(getattr(platform, field), int(ub_bytes * share))
        return dataclasses.replace(platform, **changes) if shrink else platform
