"""What one benchmark measured, as text and as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ascops_devkit.bench._benchmark import FRESH, REUSED

OURS, COPY = "ascops", "copy"
BEYOND_CACHE_BYTES = 48_000_000


@dataclass(frozen=True)
class Timing:
    contender: str
    outputs: str
    seconds: float
    method: str | None = None
    """Of the fastest copy."""


@dataclass
class Result:
    operator: str
    case: str
    threads: int
    bytes_moved: int = 0
    timings: list[Timing] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    """The peers that cannot run this case here, and why."""
    problems: dict[str, str] = field(default_factory=dict)
    """The peers that failed, or disagreed with us."""

    @property
    def title(self) -> str:
        return f"{self.operator} {self.case}, {self.threads} thread{'s' * (self.threads != 1)}"

    def speedup(self, timing: Timing) -> float:
        """Its time over ours, for the same kind of outputs."""
        (ours,) = (t for t in self.timings if (t.contender, t.outputs) == (OURS, timing.outputs))
        return timing.seconds / ours.seconds

    def over_fastest_peer(self, outputs: str) -> float | None:
        peers = (
            t for t in self.timings if t.outputs == outputs and t.contender not in (OURS, COPY)
        )
        return min(map(self.speedup, peers), default=None)

    def json(self) -> dict[str, Any]:
        return asdict(self) | {
            "timings": [asdict(t) | {"speedup": self.speedup(t)} for t in self.timings],
            "over_fastest_peer": {kind: self.over_fastest_peer(kind) for kind in (REUSED, FRESH)},
        }

    def __str__(self) -> str:
        cells = {(t.contender, t.outputs): self._cell(t) for t in self.timings}
        kinds = [kind for kind in (REUSED, FRESH) if (OURS, kind) in cells]
        rows = [["", *(f"{kind} outputs" for kind in kinds)]] if kinds else []
        for name in dict.fromkeys(t.contender for t in self.timings):
            rows.append([name, *(cells.get((name, kind), f"{'-':>7}") for kind in kinds)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["    ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += [f"{name} is missing: {why}" for name, why in self.missing.items()]
        lines += [f"{name} FAILED: {why}" for name, why in self.problems.items()]
        return "\n  ".join([self.title, *(lines or ["nothing to time"])])

    def _cell(self, timing: Timing) -> str:
        scale, unit = (1e3, "ms") if timing.seconds >= 1e-3 else (1e6, "us")
        time, speedup = f"{timing.seconds * scale:7.2f} {unit}", self.speedup(timing)
        if timing.contender == OURS:
            return time
        if timing.contender == COPY:
            return f"{time}  we take {1 / speedup:.2f} x its time ({timing.method})"
        return f"{time}  we have {speedup:.2f} x its speed"
