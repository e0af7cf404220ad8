"""What a run of cases found."""

import textwrap
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from ascops_devkit.testing._trial import Outcome


@dataclass(frozen=True)
class Failure:
    name: str
    problems: list[str]
    case: list[str]
    command: str
    """It repeats the case."""

    def __str__(self) -> str:
        body = "\n".join([*self.problems, *self.case, f"repeat it with: {self.command}"])
        return f"FAILED {self.name}\n{textwrap.indent(body, '  ')}"


@dataclass
class Report:
    """The results of one operator on one back end and platform. `str` gives them as text."""

    operator: str
    backend: str
    platform: str
    isa: str | None = None
    cases: int = 0
    failed: int = 0
    variants: Counter[str] = field(default_factory=Counter)
    """The cases that reached each; 0 for a variant that none did."""
    elements: int = 0
    allowed: int = 0
    """The elements that needed an allowance."""
    failures: list[Failure] = field(default_factory=list)
    """The first few."""

    @property
    def passed(self) -> bool:
        return self.cases > 0 and not self.failed

    def add(self, outcome: Outcome) -> None:
        self.cases += 1
        self.failed += bool(outcome.problems)
        self.elements += outcome.elements
        self.allowed += sum(each.allowed for each in outcome.comparisons.values())
        if outcome.variant is not None:
            self.variants[outcome.variant] += 1

    def json(self) -> dict[str, Any]:
        failures = [asdict(failure) for failure in self.failures]
        return {**vars(self), "failures": failures, "passed": self.passed}

    def __str__(self) -> str:
        verdict = f"{self.cases - self.failed:,} of {self.cases:,} cases passed"
        reached = [f"{name} {count:,}" for name, count in self.variants.items() if count]
        missed = [name for name, count in self.variants.items() if not count]
        lines = [
            f"{self.operator} on {self.backend} ({self.isa or self.platform}): {verdict}",
            f"  variants: {', '.join(reached) or 'none'}"
            + (f"; not reached: {', '.join(missed)}" if missed else ""),
            f"  allowances: used by {self.allowed:,} of {self.elements:,} elements",
        ]
        return "\n".join(lines + [textwrap.indent(str(each), "  ") for each in self.failures])
