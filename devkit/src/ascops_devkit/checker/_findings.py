"""What the checker reports."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

_MOST_SHOWN = 20


@final
@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.number}: {self.text}"


@final
@dataclass(frozen=True)
class Access:
    """A call, load or store that takes part in a finding."""

    action: str
    """Such as "DataCopy reads"."""
    lines: tuple[Line, ...]
    """Where it stands, then the calls that led there."""
    core: int | None = None
    pipe: str | None = None
    thread: int | None = None
    core_kind: str | None = None
    """Either "cube" or "vector", if the launch has cube cores. Each kind counts from 0."""

    def __str__(self) -> str:
        core = f"{self.core_kind} core" if self.core_kind else "core"
        places = {core: self.core, "pipe": self.pipe, "thread": self.thread}
        where = ", ".join(f"{name} {value}" for name, value in places.items() if value is not None)
        lines = [f"  {'from ' * bool(i)}{line}" for i, line in enumerate(self.lines)]
        return "\n".join([f"{self.action} ({where})" if where else self.action, *lines])


@final
@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    fix: str
    accesses: tuple[Access, ...] = ()
    """The earlier first."""
    buffer: str | None = None
    buffer_lines: tuple[Line, ...] = ()
    """For a buffer in a core's memory, its InitBuffer and the calls that led there."""
    bytes: range | None = None
    """Within the buffer."""
    count: int = 1
    """How often these lines did it. The other fields describe the first time."""
    is_warning: bool = False
    """Whether it is legal on a chip, but fragile."""

    def __str__(self) -> str:
        details = [str(access) for access in self.accesses]
        if self.buffer and self.bytes is not None:
            lines = [f"  {'from ' * bool(i)}{line}" for i, line in enumerate(self.buffer_lines)]
            where = f"bytes {self.bytes.start} to {self.bytes.stop} of {self.buffer}"
            details.append("\n".join([where, *lines]))
        details.append(f"fix: {self.fix}")
        times = f" ({self.count} times)" if self.count > 1 else ""
        body = "\n".join(details).replace("\n", "\n  ")
        grade = " (warning)" * self.is_warning
        return f"{self.kind}{grade}: {self.message}{times}\n  {body}"


def fold(findings: Sequence[Finding]) -> list[Finding]:
    """Faults first, each once. The runtime folds by address, and a line may have several."""
    folded: dict[object, Finding] = {}
    for finding in findings:
        where = tuple(each.lines for each in finding.accesses) or finding.buffer
        key = (finding.kind, finding.is_warning, where)
        if first := folded.get(key):
            finding = dataclasses.replace(first, count=first.count + finding.count)
        folded[key] = finding
    return sorted(folded.values(), key=lambda each: each.is_warning)


def report(what: str, findings: Sequence[Finding]) -> str:
    counts = Counter("warning" if each.is_warning else "fault" for each in findings)
    found = " and ".join(f"{count} {grade}{'s' * (count > 1)}" for grade, count in counts.items())
    parts = [f"the checker found {found} in {what}", *map(str, findings[:_MOST_SHOWN])]
    if len(findings) > _MOST_SHOWN:
        parts.append(f"The other {len(findings) - _MOST_SHOWN} are in its `findings`.")
    return "\n\n".join(parts)
