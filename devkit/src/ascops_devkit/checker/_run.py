"""Runs launches under the checker, and turns what it found into an error or a warning."""

import inspect
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascops import ArgumentError, CubeBytes, KernelError, KernelWarning, Launch, Platform
from ascops_devkit._memory import Memory
from ascops_devkit.checker import _runtime
from ascops_devkit.checker._findings import Access, Finding, Line, fold, report
from ascops_devkit.checker._lines import lines_of
from ascops_devkit.checker._program import Compiled
from ascops_devkit.checker._recording import Recorded, core_of, recording
from ascops_devkit.checker._room import check_room
from ascops_devkit.checker._tasks import Task

if TYPE_CHECKING:
    from ascops_devkit.checker._runtime import _Finding, _Party, _Site, _Timeline

NULL = bytes(8)
"""The argument for a pointer to nothing."""
_MOST_CORES = 65_535
_OURS = ("ascops", "ascops_devkit")


@dataclass(frozen=True)
class Step:
    """A launch, compiled and bound to its memory."""

    launch: Launch
    compiled: Compiled
    arguments: Sequence[int | bytes]
    """A buffer's index, or a value of the parameter's size."""

    @property
    def task(self) -> Task:
        return self.compiled.task(self.launch.key)


def run(
    what: str, platform: Platform, memory: Memory, steps: Sequence[Step], *, strict: bool
) -> None:
    """The arrays in `memory` are written unless it raises. `strict` raises warnings too."""
    kept = recording.get()
    room = kept.most - kept.used if kept else -1
    try:
        found, timeline, _ = _execute(platform, memory, steps, strict, room)
    except BufferError:
        assert kept
        raise ArgumentError(
            f"a timeline holds at most {kept.most:,} calls, and {what} takes it past that; "
            f"trace smaller inputs"
        ) from None
    if found:
        findings = fold(_resolve(found, steps))
        message = report(f"{what} on {platform.name}", findings)
        if strict or not findings[0].is_warning:
            raise KernelError(message, findings)
        warnings.warn(KernelWarning(message, findings), stacklevel=_callers_level())
    if kept and timeline:
        room, launches, sites = timeline
        kept.used = kept.most - room
        kept.launches += (
            Recorded(
                step.launch.kernel,
                i,
                platform,
                step.task.mix,
                [side.path for side in step.compiled.sides],
                blocks,
                sites,
            )
            for i, (step, blocks) in enumerate(zip(steps, launches, strict=True))
        )


def fails(platform: Platform, memory: Memory, steps: Sequence[Step], *, strict: bool) -> bool:
    """Whether `run` raises. This is quicker, since it looks up no lines."""
    found, *_ = _execute(platform, memory, steps, strict, -1)
    return any(strict or not is_warning for *_, is_warning in found)


def examine(platform: Platform, memory: Memory, step: Step) -> tuple[list[Finding], bool]:
    """A launch's findings, and whether it ran to its end."""
    found, _, finished = _execute(platform, memory, [step], False, -1)
    return _resolve(found, [step]), finished


def _callers_level() -> int:
    """The `stacklevel` of the first frame outside ascops and its devkit."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OURS:
        level, frame = level + 1, frame.f_back
    return level


def _execute(
    platform: Platform, memory: Memory, steps: Sequence[Step], strict: bool, room: int
) -> "tuple[list[_Finding], _Timeline | None, bool]":
    check_room(memory)
    for step in steps:
        _check_cores(step, platform)
    return _runtime.run(
        (
            platform.name,
            platform.arch,
            platform.cores,
            platform.ub_bytes,
            platform.simt_ub_bytes,
            platform.max_threads,
            platform.cube_cores,
            *CubeBytes.of(platform),
        ),
        [
            (b.name, b.role, b.nbytes, b.data, b.gaps, b.members, b.address, b.state)
            for b in memory.buffers
        ],
        [
            (
                (s.compiled.sides[0].library, s.compiled.sides[1].library),
                s.arguments,
                s.launch.cores,
                s.task.mix,
                (
                    -1 if s.launch.ub_bytes is None else s.launch.ub_bytes,
                    *(s.launch.cube_bytes or ()),
                ),
                s.launch.key,
                s.launch.program.auto_sync,
                s.task.has_barrier,
            )
            for s in steps
        ],
        memory.padded,
        strict,
        room,
    )


def _check_cores(step: Step, platform: Platform) -> None:
    cubes, vectors = step.task.mix
    if cubes > platform.cube_cores or vectors > platform.cores:
        raise ArgumentError(
            f"a block of {step.launch.kernel} needs {cubes} cube and {vectors} vector cores: "
            f"{platform.name} has {platform.cube_cores} and {platform.cores}"
        )
    if step.launch.cores > (most := _MOST_CORES // (cubes + vectors)):
        raise ArgumentError(
            f"{step.launch.kernel} can run in at most {most:,} blocks: "
            f"it is given {step.launch.cores:,}"
        )


def _resolve(found: "Sequence[_Finding]", steps: Sequence[Step]) -> list[Finding]:
    sites = [site for each in found for site in (each[5], *(party[0] for party in each[3]))]
    addresses: dict[int, set[int]] = {}
    for _, library, stack in sites:
        if stack:
            addresses.setdefault(library, set()).update(stack)
    paths = [side.path for step in steps for side in step.compiled.sides]
    known = {i: lines_of(paths[i], wanted) for i, wanted in addresses.items()}

    def lines(site: "_Site") -> tuple[Line, ...]:
        _, library, stack = site
        return tuple(line for address in stack for line in known[library][address])

    def access(party: "_Party") -> Access:
        site, verb, core, pipe, thread = party
        # "a load" says what it does.
        action = site[0] if site[0].startswith(("a ", "an ")) else f"{site[0]} {verb}".strip()
        kind, number = (None, None) if core < 0 else core_of(core, steps[site[1] // 2].task.mix)
        return Access(
            action,
            lines(site),
            number,
            pipe or None,
            None if thread < 0 else thread,
            kind,
        )

    return [
        Finding(
            kind,
            message,
            fix,
            tuple(map(access, parties)),
            buffer or None,
            lines(made_at),
            range(begin, end) if buffer else None,
            count,
            is_warning,
        )
        for kind, message, fix, parties, buffer, made_at, begin, end, count, is_warning in found
    ]
