"""Records a checked run, and gives its timeline."""

import os
import reprlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, final

import ascops
from ascops import ArgumentError, Platform
from ascops.commands import write_files
from ascops.front import cached
from ascops_devkit.checker._kernel import Kernel
from ascops_devkit.checker._recording import Recorded, Recording, recording
from ascops_devkit.trace._costs import CAVEAT, Costs
from ascops_devkit.trace._perfetto import perfetto
from ascops_devkit.trace._picture import picture
from ascops_devkit.trace._schedule import Schedule, schedule
from ascops_devkit.trace._sources import source_lines
from ascops_devkit.trace._summary import Summary, microseconds, summarise

MOST_CALLS = 1_000_000


@final
class Timeline:
    """The launches that `trace` saw, one after another. Print it for a report."""

    def __init__(self, launches: Sequence[Recorded], costs: Costs) -> None:
        self._recorded = launches
        self._costs = costs

    @cached
    def launches(self) -> tuple[Summary, ...]:
        return tuple(map(summarise, self._schedules))

    @property
    def estimated_us(self) -> float:
        return sum(launch.estimated_us for launch in self.launches)

    def under(self, costs: Costs) -> "Timeline":
        """The same work at other costs. Trust what holds under all of them."""
        if not isinstance(costs, Costs):
            raise ArgumentError(f"costs must be a Costs: it is {reprlib.repr(costs)}")
        return Timeline(self._recorded, costs)

    def save(self, stem: str | os.PathLike[str]) -> tuple[Path, Path]:
        """Write STEM.trace.json, for Perfetto, and the picture STEM.svg. Returns their paths."""
        paths = paths_for(stem)
        lines = list(map(source_lines, self._recorded))
        texts = perfetto(self._schedules, lines), picture(self._schedules, self.launches, lines)
        write_files(dict(zip(paths, texts, strict=True)))
        return paths

    def __str__(self) -> str:
        parts = list(map(str, self.launches)) or ["No kernel was launched."]
        if len(parts) > 1:
            parts.append(f"estimate for {len(parts)} launches: {microseconds(self.estimated_us)}")
        return "\n".join([*parts, CAVEAT])

    @cached
    def _schedules(self) -> list[Schedule]:
        return [schedule(launch, self._costs) for launch in self._recorded]


def trace(
    work: Kernel | Callable[..., object],
    /,
    *arguments: Any,
    platform: str | Platform = "ascend950",
    **keywords: Any,
) -> Timeline:
    """Run a `Kernel`, an operator or a function that calls operators, under the checker.

    The arguments are those of `Kernel.run`, or of the call. A fault raises `ascops.KernelError`.
    """
    if not isinstance(work, Kernel) and not callable(work):
        raise ArgumentError(
            f"work must be a Kernel, an operator or a function: it is {reprlib.repr(work)}"
        )
    chip = ascops.platform(platform)
    if chip.is_host:
        raise ArgumentError(
            f"platform must be a chip, ascend910b or ascend950, since a CPU has no such pipes: "
            f"it is {chip.name}"
        )
    kept = Recording(MOST_CALLS)
    token = recording.set(kept)
    try:
        if isinstance(work, Kernel):
            work.run(*arguments, platform=chip, **keywords)
        else:
            with ascops.using("checked", chip):
                work(*arguments, **keywords)
    finally:
        recording.reset(token)
    return Timeline(kept.launches, Costs())


def paths_for(stem: str | os.PathLike[str]) -> tuple[Path, Path]:
    if not isinstance(stem, str | os.PathLike):
        raise ArgumentError(f"stem must be a path: it is {reprlib.repr(stem)}")
    path = Path(stem).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise ArgumentError(f"stem must start a file's name, in a folder that exists: it is {path}")
    name = path.name.removesuffix(".svg").removesuffix(".json").removesuffix(".trace")
    paths = path.with_name(f"{name}.trace.json"), path.with_name(f"{name}.svg")
    for each in paths:
        if each.is_dir():
            raise ArgumentError(f"stem must name files that can be written: {each} is a folder")
    return paths
