"""From a program's file to what became of it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import final

import ascops
from ascops import ArgumentError, Platform
from ascops_devkit.checker._arguments import as_program
from ascops_devkit.checker._findings import Finding, fold
from ascops_devkit.program._build import build
from ascops_devkit.program._folder import read_folder
from ascops_devkit.program._process import run_process

_CHIPS = ("ascend950", "ascend910b")


@final
@dataclass(frozen=True)
class ProgramRun:
    source: Path
    platform: str
    auto_sync: bool
    status: int
    """What `main` returned, or minus the signal that ended the program."""
    launches: tuple[str, ...]
    """The kernel of each, in order."""
    findings: tuple[Finding, ...]
    """The faults, then the warnings."""


def check_program(
    path: str | os.PathLike[str],
    args: Sequence[str] = (),
    *,
    platform: str | Platform | None = None,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Mapping[str, str | int] | None = None,
    timeout: float | None = 300.0,
    output: int = 1,
) -> ProgramRun:
    """Build the file and run it with `args`, in the working directory and with the user's rights.

    What it and its kernels print goes to the descriptor `output`. After `timeout` seconds of
    running it is ended, with a `hang` finding; only the main thread can set such a limit. A
    program that does not build raises `ascops.KernelError`.
    """
    program = as_program(path, "main", defines, include_dirs)
    if isinstance(args, str) or not all(isinstance(a, str) and "\0" not in a for a in args):
        raise ArgumentError(f"args must be a list of strings: it is {args!r}")
    if timeout is not None and not 0 < timeout < 1e8:
        raise ArgumentError(f"timeout must be from 0 to 1e8 seconds, or None: it is {timeout!r}")
    folder = read_folder(program.source)
    program = dataclasses.replace(program, auto_sync=folder.auto_sync)
    chips = [ascops.platform(c) for c in ([platform] if platform else folder.chips or _CHIPS)]
    if chips[0].is_host:
        raise ArgumentError(f"a program's platform must be a chip: it is {chips[0].name}")
    built = build(program, folder.sources, chips)
    status, launches, found = run_process(built, [program.source.stem, *args], timeout, output)
    findings = tuple(fold(found))
    chip = built.platform.name
    return ProgramRun(program.source, chip, program.auto_sync, status, launches, findings)
