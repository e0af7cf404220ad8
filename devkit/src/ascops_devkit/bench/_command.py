"""`ascops bench`."""

import argparse
import dataclasses
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from tqdm import tqdm

import ascops
from ascops import ArgumentError, Operator
from ascops.commands import check_output, missed_plugins, write_files
from ascops_devkit.bench import _choice
from ascops_devkit.bench._benchmark import FRESH, REUSED, Benchmark, Stream
from ascops_devkit.bench._growth import SCALES, growth_text, measure
from ascops_devkit.bench._plot import plot
from ascops_devkit.bench._race import race
from ascops_devkit.bench._report import Report, load, loaded_versions, this_machine
from ascops_devkit.bench._result import COPY, Result
from ascops_devkit.bench._stream import follow
from ascops_devkit.bench._summary import summary_text

_MOST_SECONDS = 60
_EXCLUDED = {
    "load": ("operators", "case", "sweep", "growth", "list", "peers", "outputs", "threads"),
    "growth": ("case", "sweep", "list", "peers", "plot"),
    "list": ("plot",),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="default: all")
    parser.add_argument(
        "-k",
        "--case",
        action="append",
        metavar="WORDS",
        help="only the cases whose names have all these words; may be repeated",
    )
    parser.add_argument("--sweep", action="store_true", help="add the sweep's shapes and dtypes")
    parser.add_argument(
        "--growth", action="store_true", help="time only us, on some work and on ten times as much"
    )
    parser.add_argument("--list", action="store_true", help="name the cases and time nothing")
    parser.add_argument(
        "--peers",
        metavar="NAME,...",
        help="such as copy,torch,torch.compile,onnxruntime; or none (default: all)",
    )
    parser.add_argument("--outputs", choices=(REUSED, FRESH), help="default: both")
    parser.add_argument(
        "--seconds", type=float, default=0.25, help="spent on each figure (default: 0.25)"
    )
    parser.add_argument("--backend", default="cpu", help="default: cpu; the peers stay on the CPU")
    parser.add_argument(
        "--threads", metavar="N,...", help="for every contender (default: all; a sweep adds 1)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the ratios")
    parser.add_argument(
        "--load",
        type=Path,
        action="extend",
        nargs="+",
        metavar="FILE.json",
        help="summarise what --json printed, and time nothing; later cases replace earlier ones",
    )


def run(args: argparse.Namespace) -> int:
    _check(args)
    if args.load:
        report = load(args.load)
        if not args.json:
            print(report.machine)
        return _finish(report, args)

    backends = _choice.backends(args)
    with ascops.using(backends[0]) as target:
        modules = _choice.modules(args.operators, target.platform)
    if args.list:
        names = [
            {"operator": c.operator.name, "case": c.name} for c in _choice.cases(modules, args)
        ]
        lines = (" ".join(each.values()) for each in names)
        print(json.dumps(names, indent=2) if args.json else "\n".join(lines))
        return 0

    if isinstance(target.backend, ascops.CpuBackend):
        machine = this_machine(", ".join(dict.fromkeys(map(target.backend.isa_of, modules))))
    else:
        machine = this_machine(f"{args.backend} on {target.platform.name}, transfers included")
    if not args.json:
        print(f"{machine}; median times")
    if args.growth:
        _grow_all(modules, backends, machine, args)
        status = 0
    else:
        results = _race_all(_choice.cases(modules, args), backends, args)
        status = _finish(Report(machine, loaded_versions(), results), args)
    return 1 if missed_plugins(args.operators) else status


def _check(args: argparse.Namespace) -> None:
    if not 0 < args.seconds <= _MOST_SECONDS:
        raise ArgumentError(
            f"--seconds must be above 0 and at most {_MOST_SECONDS}: it is {args.seconds}"
        )
    for option, others in _EXCLUDED.items():
        for other in others:
            if getattr(args, option) and getattr(args, other):
                shown = "an operator's name" if other == "operators" else f"--{other}"
                raise ArgumentError(f"--{option} does not go with {shown}")
    path = args.plot
    if path and not (path.suffix.lower() == ".svg" and os.access(path.parent, os.W_OK)):
        raise ArgumentError(f"--plot must be a .svg file in a writable folder: it is {path}")
    if path:
        check_output("--plot", path, args.load or ())


def _outputs(args: argparse.Namespace) -> list[str]:
    return [args.outputs] if args.outputs else [REUSED, FRESH]


def _race_all(
    cases: Sequence[_choice.Case], backends: _choice.Backends, args: argparse.Namespace
) -> list[Result]:
    asked = {name.strip().lower() for name in (args.peers or "").split(",")} - {""}
    known = {COPY, "none"}

    def wanted(peer: str) -> bool:
        return (args.backend == "cpu" or peer != COPY) and (not asked or peer.lower() in asked)

    results = []
    for case in tqdm(cases, unit="case", leave=False, disable=None):
        benchmark = case.make()
        one = benchmark.benchmark(1) if isinstance(benchmark, Stream) else benchmark
        known |= {peer.name.lower() for peer in one.peers}
        names = case.operator.name, case.name
        is_stream = isinstance(benchmark, Stream)
        for backend in _for_stream(one, backends, args) if is_stream else backends:
            with ascops.using(backend):
                if isinstance(benchmark, Stream):
                    result = follow(*names, benchmark, wanted)
                else:
                    options = {"seconds": args.seconds, "outputs": _outputs(args)}
                    result = race(*names, benchmark, wanted=wanted, **options)
            results.append(dataclasses.replace(result, streaming=case.streaming))
            if not args.json:
                tqdm.write(f"\n{result}")
                sys.stdout.flush()
    if unknown := asked - known:
        raise ArgumentError(
            f"--peers must be among {', '.join(sorted(known))}: it has {', '.join(sorted(unknown))}"
        )
    return results


def _for_stream(
    one: Benchmark, backends: _choice.Backends, args: argparse.Namespace
) -> _choice.Backends:
    """Other threads would find only a repeated call's inputs in their caches."""
    if args.outputs == REUSED:
        return []
    return backends[-1:] if one.peers else backends[:1]


def _finish(report: Report, args: argparse.Namespace) -> int:
    if args.json:
        print(json.dumps(report.json(), indent=2))
    elif summary := summary_text(report.results):
        print(f"\n{summary}")
    if args.plot:
        write_files({args.plot: plot(report)})
    return 1 if any(result.problems for result in report.results) else 0


def _grow_all(
    modules: dict[Operator, ModuleType],
    backends: _choice.Backends,
    machine: str,
    args: argparse.Namespace,
) -> None:
    growths = []
    for operator, module in tqdm(modules.items(), unit="operator", leave=False, disable=None):
        if not hasattr(module, "scaled"):
            print(f"skipped: {operator.name}'s benchmarks.py has no `scaled`", file=sys.stderr)
            continue
        benchmarks = list(map(module.scaled, SCALES))
        for backend in backends:
            with ascops.using(backend):
                growths += measure(
                    operator.name, benchmarks, seconds=args.seconds, outputs=_outputs(args)
                )
        del benchmarks  # Before the next ones are made.
    if args.json:
        measured = {"scales": SCALES, "growth": list(map(dataclasses.asdict, growths))}
        print(json.dumps({"machine": machine, "versions": loaded_versions()} | measured, indent=2))
    else:
        print(growth_text(growths))
