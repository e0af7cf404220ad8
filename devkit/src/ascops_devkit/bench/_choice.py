"""What the command line chooses: operators, cases and back ends."""

import argparse
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import NamedTuple

import ascops
from ascops import ArgumentError, Operator
from ascops_devkit.bench._benchmark import Benchmark, Stream
from ascops_devkit.testing._generate import supports

Backends = Sequence[ascops.CpuBackend | str]


class Case(NamedTuple):
    operator: Operator
    name: str
    make: Callable[[], Benchmark | Stream]
    streaming: bool


def modules(names: Sequence[str], chip: ascops.Platform) -> dict[Operator, ModuleType]:
    """Each operator's benchmarks.py."""
    found = {}
    for operator in [ascops.get(name) for name in names] or ascops.operators():
        try:
            module = operator.companion("benchmarks")
        except ascops.PluginError as error:
            if names:
                raise
            print(f"skipped: {error}", file=sys.stderr)
            continue
        if supports(operator, chip):
            found[operator] = module
        else:
            print(f"skipped: {operator.name} needs SIMT, which {chip.name} lacks", file=sys.stderr)
    if not found:
        raise ArgumentError("no operator is left to time; see `ascops list`")
    return found


def cases(found: dict[Operator, ModuleType], args: argparse.Namespace) -> list[Case]:
    filters = [set(words.lower().split()) for words in args.case or [""]]
    chosen = []
    for operator, module in found.items():
        named = {**module.CASES, **(getattr(module, "SWEEP", {}) if args.sweep else {})}
        chosen += [
            Case(operator, name, make, bool(getattr(module, "STREAMING", False)))
            for name, make in named.items()
            if any(words <= set(name.lower().split()) for words in filters)
        ]
    if not chosen:
        raise ArgumentError(
            f"--case must be whole words of a case's name, which --list shows: it is {args.case}"
        )
    return chosen


def backends(args: argparse.Namespace) -> Backends:
    """One for each count of threads."""
    if args.backend != "cpu":
        if args.threads is not None:
            raise ArgumentError(
                f"--threads goes with the cpu back end: --backend is {args.backend}"
            )
        return [args.backend]
    if args.threads is None:
        counts = [1] * args.sweep + [ascops.CpuBackend().threads]
    else:
        try:
            counts = [ascops.CpuBackend(threads=int(n)).threads for n in args.threads.split(",")]
        except ValueError:
            raise ArgumentError(
                f"--threads must be counts from 1 to 99,999, such as 1,4: it is {args.threads!r}"
            ) from None
    return [ascops.CpuBackend(threads=count) for count in dict.fromkeys(counts)]
