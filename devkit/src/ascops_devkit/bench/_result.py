"""What one benchmark measured, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ascops_devkit.bench._benchmark import FRESH, REUSED

OURS, COPY = "ascops", "copy"
WHOLE, LAST_THIRD = "whole stream", "last third"
BEYOND_CACHE_BYTES = 48_000_000


@dataclass(frozen=True)
class Timing:
    contender: str
    outputs: str
    seconds: float
    method: str | None = None
    """Of the fastest copy."""


@dataclass(frozen=True)
class Ratio:
    """Between us and one rival."""

    operator: str
    case: str
    threads: int
    outputs: str
    rival: str
    value: float

    def __str__(self) -> str:
        where = f"{self.case}, {_threads(self.threads)}, {self.outputs}"
        return f"{self.value:.2f} x {self.rival}: {where}"


@dataclass
class Result:
    operator: str
    case: str
    threads: int
    streaming: bool = False
    """Whether its time should be that of moving its bytes."""
    bytes_moved: int = 0
    timings: list[Timing] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    """The peers that cannot run this case here, and why."""
    problems: dict[str, str] = field(default_factory=dict)
    """The peers that failed, or disagreed with us."""
    through_torch: bool = False
    over_repeated: dict[str, float] = field(default_factory=dict)
    """For parts of a stream: our time on its new shapes over that on the same shapes again."""
    inexact: dict[str, str] = field(default_factory=dict)
    """The peers that disagreed in 16 bits alone. They were timed."""

    @property
    def is_small_call(self) -> bool:
        return self.through_torch or bool(self.over_repeated)

    @property
    def title(self) -> str:
        return f"{self.operator} {self.case}, {_threads(self.threads)}"

    def speedup(self, timing: Timing) -> float:
        """Its time over ours, for the same kind of outputs."""
        return timing.seconds / self._ours(timing.outputs)

    def ratios(self) -> list[Ratio]:
        """Our speed over the fastest peer's, for each kind of outputs that a peer has."""
        peers = [timing for timing in self.timings if timing.contender not in (OURS, COPY)]
        ratios = []
        for kind in (REUSED, FRESH):
            if any(timing.outputs == kind for timing in peers):
                # Nobody would reuse outputs with one peer if another allocates and is still faster.
                best = min(
                    (t for t in peers if t.outputs in (kind, FRESH)), key=lambda t: t.seconds
                )
                ratios.append(self._ratio(kind, best.contender, best.seconds / self._ours(kind)))
        return ratios

    def over_copy(self) -> Ratio | None:
        """Our time over the copy's, with reused outputs if the case has them."""
        copies = {t.outputs: t for t in self.timings if t.contender == COPY}
        copy = copies.get(REUSED) or copies.get(FRESH)
        return self._ratio(copy.outputs, COPY, 1 / self.speedup(copy)) if copy else None

    def json(self) -> dict[str, Any]:
        return asdict(self) | {
            "timings": [asdict(t) | {"speedup": self.speedup(t)} for t in self.timings],
            "over_fastest_peer": {ratio.outputs: ratio.value for ratio in self.ratios()},
        }

    def __str__(self) -> str:
        cells = {(t.contender, t.outputs): self._cell(t) for t in self.timings}
        kinds = [kind for kind in (REUSED, FRESH) if (OURS, kind) in cells]
        rows = [["", *(f"{kind} outputs" for kind in kinds)]] if kinds else []
        for name in dict.fromkeys(t.contender for t in self.timings):
            rows.append([name, *(cells.get((name, kind), f"{'-':>7}") for kind in kinds)])
        lines = table(rows)
        lines += [
            f"the {part} takes {ratio:.2f} x the time of repeated shapes"
            for part, ratio in self.over_repeated.items()
        ]
        lines += [f"{name} is missing: {why}" for name, why in self.missing.items()]
        lines += [f"{name} agrees only in float32: {why}" for name, why in self.inexact.items()]
        lines += [f"{name} FAILED: {why}" for name, why in self.problems.items()]
        return "\n  ".join([self.title, *(lines or ["nothing to time"])])

    def _ours(self, outputs: str) -> float:
        return next(t.seconds for t in self.timings if (t.contender, t.outputs) == (OURS, outputs))

    def _ratio(self, outputs: str, rival: str, value: float) -> Ratio:
        return Ratio(self.operator, self.case, self.threads, outputs, rival, value)

    def _cell(self, timing: Timing) -> str:
        time, speedup = duration(timing.seconds), self.speedup(timing)
        if timing.contender == OURS:
            return time
        if timing.contender == COPY:
            return f"{time}  we take {1 / speedup:.2f} x its time ({timing.method})"
        return f"{time}  we have {speedup:.2f} x its speed"


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:7.2f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:7.2f} us"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _threads(count: int) -> str:
    return "1 thread" if count == 1 else f"{count} threads"
