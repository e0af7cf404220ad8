"""`ascops trace`."""

import argparse
import dataclasses
import json
import os
from pathlib import Path
from typing import Any

import ascops
from ascops import ArgumentError
from ascops.commands import InputFiles, check_output, parse_arguments
from ascops_devkit.check import _options
from ascops_devkit.check._example import example
from ascops_devkit.project import ProjectOperator, find_projects, load_project
from ascops_devkit.trace._costs import CAVEAT
from ascops_devkit.trace._timeline import paths_for, trace

_USUAL_CHIP = "ascend950"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", help="an installed operator, or the folder of a project")
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="FILE.npy | DTYPE[SHAPE] | NAME=VALUE",
        help="as for `ascops run`; with no inputs, an example is traced",
    )
    parser.add_argument(
        "-o",
        "--output",
        "--out",
        metavar="STEM",
        help="write STEM.trace.json, for Perfetto, and the picture STEM.svg (default: OPERATOR)",
    )
    parser.add_argument("--platform", help=f"(default: {_USUAL_CHIP}, or else the project's chip)")
    parser.add_argument(
        "--buffers", type=int, help="plan with this many buffers a queue; 1 is single buffering"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    _options.add_build_options(parser)


def run(args: argparse.Namespace) -> int:
    operator = _operator(args)
    chips = operator.chips if isinstance(operator, ProjectOperator) else ()
    platform = ascops.platform(args.platform or next(iter(chips), _USUAL_CHIP))
    if args.buffers is not None:
        platform = dataclasses.replace(platform, buffers=args.buffers)
    stem = operator.name if args.output is None else args.output
    files = InputFiles()
    inputs, attrs = parse_arguments(operator, args.arguments, files.load)
    for path in paths_for(stem):
        check_output("--output", path, files.paths)
    if "platform" in attrs:
        raise ArgumentError(f"platform is an option: write --platform {attrs['platform']}")
    has_inputs = any(value is not None for value in inputs)
    if isinstance(operator, ProjectOperator) and not has_inputs:
        plan, call = example(operator, platform.name, args.arguments)
        timeline = trace(call, platform=platform)
    else:
        if not has_inputs:
            inputs, example_attrs = operator.example()
            attrs = example_attrs | attrs
        plan = operator.tiling(*inputs, platform=platform, **attrs)
        timeline = trace(operator, *inputs, platform=platform, **attrs)
    events, picture = timeline.save(stem)

    given = {name: str(tensor) for name, tensor in plan.inputs.items() if tensor}
    if args.json:
        report: dict[str, Any] = {
            "note": CAVEAT,
            "operator": operator.name,
            "platform": platform.name,
            "variant": plan.variant,
            "inputs": given,
            "estimated_us": timeline.estimated_us,
            "launches": list(map(dataclasses.asdict, timeline.launches)),
            "trace": str(events),
            "picture": str(picture),
        }
        print(json.dumps(report, indent=2))
    else:
        print(f"{operator.name} ({plan.variant}) on a model of {platform.name}")
        print(*(f"  {name}: {tensor}" for name, tensor in given.items()), timeline, sep="\n")
        print(f"Wrote {events}, for Perfetto, and {picture}.")
    return 0


def _operator(args: argparse.Namespace) -> ascops.Operator:
    """A bare name is an installed operator's, unless a folder of that name holds a project."""
    path = args.operator
    if os.sep not in path and not (Path(path).is_dir() and find_projects(path)):
        if args.include_dirs or args.defines or args.name:
            raise ArgumentError(f"-I, -D and --name are for a project, and there is none at {path}")
        return ascops.get(path)
    if args.buffers is not None:
        raise ArgumentError("--buffers is not for a project, whose kernel decides that itself")
    project, *others = projects = _options.named(_options.projects_in(path), args.name)
    if others:
        names = ", ".join(each.name for each in projects)
        raise ArgumentError(f"{path} holds several operators, so --name must choose one: {names}")
    return load_project(
        project, _options.include_dirs(args), defines=_options.defines(args), trust_out=True
    )
