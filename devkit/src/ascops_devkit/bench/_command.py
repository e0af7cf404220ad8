"""`ascops bench`."""

import argparse
import json
import platform
import statistics
import sys
from collections.abc import Callable, Sequence
from typing import Any

from tqdm import tqdm

import ascops
from ascops import ArgumentError, Operator
from ascops_devkit.bench._benchmark import FRESH, REUSED, Benchmark
from ascops_devkit.bench._race import race
from ascops_devkit.bench._result import COPY, Result
from ascops_devkit.testing._generate import supports

_MOST_SECONDS = 60
_Case = tuple[Operator, str, Callable[[], Benchmark]]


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


def run(args: argparse.Namespace) -> int:
    if not 0 < args.seconds <= _MOST_SECONDS:
        raise ArgumentError(
            f"--seconds must be above 0 and at most {_MOST_SECONDS}: it is {args.seconds}"
        )
    cases = _cases(args)
    if args.list:
        names = [{"operator": operator.name, "case": name} for operator, name, _ in cases]
        lines = (" ".join(each.values()) for each in names)
        print(json.dumps(names, indent=2) if args.json else "\n".join(lines))
        return 0

    backends = _backends(args)
    with ascops.using(backends[0]) as target:
        if isinstance(cpu := target.backend, ascops.CpuBackend):
            isa = ", ".join(dict.fromkeys(cpu.isa_of(operator) for operator, _, _ in cases))
        else:
            isa = f"{target.backend.name} on {target.platform.name}, transfers included"
            cases = _supported(cases, target.platform)
    machine = {"machine": platform.machine(), "isa": isa}
    if not args.json:
        print("{machine} ({isa}); median times".format(**machine))
    results = _race_all(cases, backends, args)
    means = _geometric_means(results)
    if args.json:
        measured = {"geometric_mean": means, "cases": [result.json() for result in results]}
        print(json.dumps(machine | {"versions": _versions()} | measured, indent=2))
    elif means and len(results) > 1:
        each = ", ".join(f"{mean:.2f} x with {kind} outputs" for kind, mean in means.items())
        print(f"\nOur speed over each case's fastest peer, as a geometric mean: {each}")
    return 1 if any(result.problems for result in results) else 0


def _cases(args: argparse.Namespace) -> list[_Case]:
    cases: list[_Case] = []
    for operator in [ascops.get(name) for name in args.operators] or ascops.operators():
        try:
            module = operator.companion("benchmarks")
        except ascops.PluginError as error:
            if args.operators:
                raise
            print(f"skipped: {error}", file=sys.stderr)
            continue
        named = {**module.CASES, **(getattr(module, "SWEEP", {}) if args.sweep else {})}
        cases += [(operator, name, make) for name, make in named.items()]
    if not cases:
        raise ArgumentError("no installed operator has benchmarks; see `ascops list`")
    filters = [set(words.lower().split()) for words in args.case or [""]]
    chosen = [case for case in cases if any(f <= set(case[1].lower().split()) for f in filters)]
    if not chosen:
        raise ArgumentError(
            f"--case must be whole words of a case's name, which --list shows: it is {args.case}"
        )
    return chosen


def _backends(args: argparse.Namespace) -> Sequence[ascops.CpuBackend | str]:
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


def _supported(cases: Sequence[_Case], chip: ascops.Platform) -> list[_Case]:
    lacking = [op for op in dict.fromkeys(case[0] for case in cases) if not supports(op, chip)]
    for operator in lacking:
        print(f"skipped: {operator.name} needs SIMT, which {chip.name} lacks", file=sys.stderr)
    return [case for case in cases if case[0] not in lacking]


def _race_all(
    cases: Sequence[_Case], backends: Sequence[ascops.CpuBackend | str], args: argparse.Namespace
) -> list[Result]:
    asked = {name.strip().lower() for name in (args.peers or "").split(",")} - {""}
    known = {COPY, "none"}
    outputs = [args.outputs] if args.outputs else [REUSED, FRESH]

    def wanted(peer: str) -> bool:
        return (args.backend == "cpu" or peer != COPY) and (not asked or peer.lower() in asked)

    results = []
    for operator, name, make in tqdm(cases, unit="case", leave=False, disable=None):
        benchmark = make()
        known |= {peer.name.lower() for peer in benchmark.peers}
        for backend in backends:
            with ascops.using(backend):
                result = race(
                    operator.name,
                    name,
                    benchmark,
                    seconds=args.seconds,
                    outputs=outputs,
                    wanted=wanted,
                )
            results.append(result)
            if not args.json:
                tqdm.write(f"\n{result}")
                sys.stdout.flush()
    if unknown := asked - known:
        raise ArgumentError(
            f"--peers must be among {', '.join(sorted(known))}: it has {', '.join(sorted(unknown))}"
        )
    return results


def _geometric_means(results: Sequence[Result]) -> dict[str, float]:
    means = {}
    for kind in (REUSED, FRESH):
        if ratios := [ratio for result in results if (ratio := result.over_fastest_peer(kind))]:
            means[kind] = statistics.geometric_mean(ratios)
    return means


def _versions() -> dict[str, Any]:
    loaded = [name for name in ("numpy", "torch", "onnxruntime") if name in sys.modules]
    return {"ascops": ascops.__version__} | {name: sys.modules[name].__version__ for name in loaded}
