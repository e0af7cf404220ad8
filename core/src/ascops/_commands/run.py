"""`ascops run`."""

import argparse
import copy
import json
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np

from ascops._commands import print_table
from ascops._commands._files import check_output, write_files
from ascops._commands._inputs import InputFiles, parse_arguments
from ascops._cpu import CpuBackend
from ascops._errors import naming
from ascops._operator import Operator
from ascops._plan import Launch, Plan, TilingData
from ascops._registry import get
from ascops._tensors import Array
from ascops._using import using
from ascops.lists import flatten


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator")
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="FILE.npy | DTYPE[SHAPE] | NAME=VALUE",
        help="the inputs in order, and inputs or attributes by name, such as gamma=g.npy or "
        "epsilon=1e-5; a list is a.npy,b.npy; an input such as 'float16[512,4096]' is made up, of "
        "floats from 0 to 1 or of integer zeros; with no inputs, the operator's example runs",
    )
    parser.add_argument(
        "-o",
        "--output",
        "--out",
        type=Path,
        metavar="FILE.npz",
        help="where to write the outputs (default: OPERATOR.npz, and nowhere for made-up data)",
    )
    parser.add_argument("--backend")
    parser.add_argument("--platform")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    operator = get(args.operator)
    with naming(operator.name), using(args.backend, args.platform) as target:
        files = InputFiles()
        inputs, attrs = parse_arguments(operator, args.arguments, files.load)
        is_example = all(value is None for value in inputs)
        is_made_up = is_example or (files.made_up and not files.paths)
        path = args.output or (None if is_made_up else Path(f"{operator.name}.npz"))
        if path:
            check_output("--output", path, files.paths)
        if is_example:
            inputs, example_attrs = operator.example()
            attrs = example_attrs | attrs
        plan = operator.tiling(*inputs, **attrs)
        expected = operator.reference(*inputs, **attrs) if is_example else None
        timed = copy.deepcopy(inputs) if plan.inputs.keys() & plan.outputs.keys() else inputs
        outputs = _by_name(plan, operator(*inputs, **attrs))
        report = _report(plan) | {"seconds": _time(operator, timed, attrs)}
    backend = target.backend
    report["backend"] = backend.name
    if isinstance(backend, CpuBackend):
        report |= {"isa": backend.isa_of(operator), "threads": backend.threads}
    if expected is not None:
        report["largest_difference"] = {
            name: _difference(outputs[name], each)
            for name, each in _by_name(plan, expected).items()
        }
    if path:
        write_files({path: lambda file: np.savez(file, allow_pickle=False, **outputs)})
        report["output"] = str(path)
    if args.json:
        print(json.dumps(report, indent=2, default=str))
    else:
        _print(plan, report)
    return 0


def _by_name(plan: Plan, outputs: tuple[Any, ...]) -> dict[str, Array]:
    return flatten(dict(zip(plan.outputs, outputs, strict=True)))


def _time(operator: Operator, inputs: tuple[Any, ...], attrs: dict[str, Any]) -> float:
    """The median of as many calls as fit in a tenth of a second."""
    times: list[float] = []
    while sum(times) < 0.1 and len(times) < 100:
        start = time.perf_counter()
        operator(*inputs, **attrs)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _difference(actual: Array, expected: Array) -> float:
    actual = actual.astype(np.float64)
    differs = (actual != expected) & ~(np.isnan(actual) & np.isnan(expected))
    return float(np.abs(actual[differs] - expected[differs]).max(initial=0.0))


def _report(plan: Plan) -> dict[str, Any]:
    tensors = {
        side: {name: t and {"shape": t.shape, "dtype": t.dtype} for name, t in described.items()}
        for side, described in (
            ("inputs", plan.inputs),
            ("outputs", plan.outputs),
            ("scratch", plan.scratch),
        )
    }
    return {
        "operator": plan.operator,
        **tensors,
        "attrs": dict(plan.attrs),
        "plan": {
            "variant": plan.variant,
            "platform": plan.platform.name,
            "workspace_bytes": plan.workspace_bytes,
            "launches": list(map(_launch_report, plan.launches)),
        },
    }


def _launch_report(launch: Launch) -> dict[str, Any]:
    fields = {name: value for name, value in vars(launch).items() if name != "program"}
    if (tiling := launch.tiling) is not None:
        fields["tiling"] = dict(tiling) if isinstance(tiling, TilingData) else tiling.hex()
    return {"source": launch.source, "kernel": launch.kernel, **fields}


def _print(plan: Plan, report: dict[str, Any]) -> None:
    where = report["backend"]
    if "isa" in report:
        where += f" ({report['isa']}, {report['threads']} thread{'s' * (report['threads'] > 1)})"
    print(f"{plan.operator} on {where}")
    sections = {
        "inputs": [f"{name}: {tensor}" for name, tensor in plan.inputs.items()],
        "attributes": [f"{name}={value}" for name, value in plan.attrs.items()],
        "outputs": [f"{name}: {tensor}" for name, tensor in plan.outputs.items()],
        "plan": str(plan).splitlines(),
        "time": [f"{report['seconds'] * 1e3:.3g} ms"],
    }
    if differences := report.get("largest_difference"):
        each = ", ".join(f"{name} {value:.2g}" for name, value in differences.items())
        sections["accuracy"] = [f"largest difference from the reference: {each}"]
    if "output" in report:
        sections["wrote"] = [report["output"]]
    print_table(
        [
            (title * (i == 0), line)
            for title, lines in sections.items()
            for i, line in enumerate(lines)
        ]
    )
