"""`ascops trace`."""

import argparse
import dataclasses
import functools
import json
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

import ascops
from ascops import ArgumentError, Array, TensorDesc
from ascops.commands import InputFiles, check_output, parse_arguments
from ascops_devkit.check import _options
from ascops_devkit.check._example import example
from ascops_devkit.project import ProjectOperator, find_projects, load_project
from ascops_devkit.trace._costs import CAVEAT
from ascops_devkit.trace._timeline import paths_for, trace

_SHAPE = re.compile(r"(\w+)\[(.*)\]")
_MOST_BYTES = 1 << 30
_USUAL_CHIP = "ascend950"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", help="an installed operator, or the folder of a project")
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="FILE.npy | DTYPE[SHAPE] | NAME=VALUE",
        help="as for `ascops run`; an input such as 'float16[512,4096]' is made up, of floats "
        "from 0 to 1 or of integer zeros; with no inputs, an example is traced",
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
    load = functools.partial(_load, files)
    inputs, attrs = parse_arguments(operator, args.arguments, load)
    inputs = tuple(load(each) if isinstance(each, str) else each for each in inputs)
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


def _load(files: InputFiles, text: str) -> Array:
    found = _SHAPE.fullmatch(text)
    if not found:
        return files.load(text)
    if not re.fullmatch(r"(\d{1,12}(, ?\d{1,12})*,?)?", found[2]):
        raise ArgumentError(f"a shape must be sizes with commas, as in float16[8,64]: it is {text}")
    tensor = TensorDesc(tuple(map(int, re.findall(r"\d+", found[2]))), found[1])
    if tensor.nbytes > _MOST_BYTES:
        raise ArgumentError(f"a made-up input must be at most 1 GiB: {text} is {tensor.nbytes:,} B")
    if tensor.dtype.kind in "iub":
        return np.zeros(tensor.shape, tensor.dtype)
    values = np.random.default_rng(0).random(math.prod(tensor.shape), np.float32)
    return values.astype(tensor.dtype, copy=False).reshape(tensor.shape)
