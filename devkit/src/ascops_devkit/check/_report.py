"""What a check found, as text and as JSON."""

import dataclasses
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ascops_devkit.checker._findings import Finding

_MOST_KEYS = 12
_MOST_OF_A_KIND = 8
_MOST_ERROR_LINES = 25


@dataclass
class Found:
    finding: Finding
    platforms: list[str]
    """All on which it was seen. The case and the command are for the first."""
    case: str
    """The smallest that shows it."""
    command: str
    guesses: tuple[str, ...] = ()
    drawn: tuple[str, ...] = ()
    """The inputs without whose drawn values it goes away."""
    origin: str | None = None
    inferred: str | None = None
    """What the project's own inference makes of the output that it is about."""

    def __str__(self) -> str:
        origin = f", from {self.origin}" if self.origin else ""
        lines = [f"smallest case: {self.case}{origin}"] if self.case else []
        lines.append(f"seen on: {', '.join(self.platforms)}")
        if self.inferred:
            lines.append(f"the project's InferShape says that {self.inferred}")
        if self.guesses:
            lines.append(f"rests on a guess: {'; '.join(self.guesses)}")
        if self.drawn:
            lines.append(f"depends on the values drawn for {', '.join(self.drawn)}")
        return "\n  ".join([str(self.finding), *lines, f"repeat: {self.command}"])


@dataclass
class ChipReport:
    platform: str
    auto_sync: bool
    rows: int = 0
    """Of dtypes, on which a case ran."""
    run: int = 0
    refused: int = 0
    keys: list[int] = field(default_factory=list)
    most_cores: int = 0
    several_tiles: bool = False
    """Whether a case ran on several cores, with more for each than its UB holds."""
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        facts = [f"{counted(self.run, 'case')} run in {counted(self.rows, 'row')}"]
        facts.append(f"{self.refused:,} refused")
        if self.keys:
            keys = [
                *map(str, sorted(self.keys)[:_MOST_KEYS]),
                *["..."] * (len(self.keys) > _MOST_KEYS),
            ]
            facts.append(f"key{'s' * (len(keys) > 1)} {' '.join(keys)}")
            tiles = "several tiles each" if self.several_tiles else "no case of several tiles each"
            facts.append(f"up to {counted(self.most_cores, 'core')}, {tiles}")
        head = f"{self.platform}, auto-sync {'on' if self.auto_sync else 'off'}: {'; '.join(facts)}"
        return "\n  ".join([head, *self.notes])


@dataclass
class Report:
    """Of one operator, or one program."""

    name: str
    path: str
    chips: list[ChipReport] = field(default_factory=list)
    findings: list[Found] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """What could not be built or run."""
    unbuilt: bool = False
    """Whether a compiler gave one of those errors."""
    is_program: bool = False

    @property
    def faults(self) -> int:
        return sum(not each.finding.is_warning for each in self.findings)

    @property
    def run(self) -> int:
        return sum(chip.run for chip in self.chips)

    @property
    def verdict(self) -> str:
        if self.faults:
            return "faults"
        if self.errors:
            return "partly run" if self.run else "not built" if self.unbuilt else "not run"
        if not self.run:
            return "no case ran"
        return "warnings" if self.findings else "clean"

    def json(self) -> dict[str, Any]:
        report = dataclasses.asdict(self)
        for each in report["findings"]:
            each.update(each.pop("finding"))
            each["bytes"] = (each["bytes"] and [each["bytes"].start, each["bytes"].stop]) or None
        return {"verdict": self.verdict, **report}

    def __str__(self) -> str:
        if self.is_program:
            chips = [
                f"{c.platform}, auto-sync {'on' if c.auto_sync else 'off'}: "
                f"{c.run:,} launch{'es' * (c.run != 1)}"
                for c in self.chips
            ]
        else:
            chips = list(map(str, self.chips))
        findings = sorted(self.findings, key=lambda each: each.finding.is_warning)
        parts = ["\n".join(chips), *map(_shortened, self.errors)]
        kinds = Counter[str]()
        for each in findings:
            kinds[each.finding.kind] += 1
            parts += [str(each)] * (kinds[each.finding.kind] <= _MOST_OF_A_KIND)
        for kind, count in kinds.items():
            if count > _MOST_OF_A_KIND:
                parts.append(f"{count - _MOST_OF_A_KIND:,} more of kind {kind}: --json has them")
        body = textwrap.indent("\n\n".join(filter(None, parts)), "  ")
        return f"{self.name} ({self.path}): {self.verdict}\n{body}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def exit_status(reports: Sequence[Report]) -> int:
    if any(each.faults for each in reports):
        return 1
    return 2 if any(each.errors or not each.run for each in reports) else 0


def table(reports: Sequence[Report]) -> str:
    rows = [("operator", "run", "refused", "keys", "faults", "warnings", "verdict")]
    for each in reports:
        refused = sum(chip.refused for chip in each.chips)
        keys = sum(len(chip.keys) for chip in each.chips)
        counts = each.run, refused, keys, each.faults, len(each.findings) - each.faults
        run, *others = (f"{count:,}" for count in counts)
        rows.append((each.name, run, *others, each.verdict))  # type: ignore[arg-type]
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([name.ljust(first), *map(str.rjust, counts, widths), verdict])
        for name, *counts, verdict in rows
    ]
    verdicts = [each.verdict for each in reports]
    totals = ", ".join(f"{verdicts.count(each):,} {each}" for each in dict.fromkeys(verdicts))
    return "\n".join([*lines, f"{len(reports):,} checked: {totals}"])


def _shortened(error: str) -> str:
    lines = error.splitlines()
    if len(lines) > _MOST_ERROR_LINES:
        lines[_MOST_ERROR_LINES:] = [f"... --json has all {len(lines):,} lines"]
    return "\n".join(lines)
