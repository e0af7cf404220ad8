"""`ascops show`."""

import argparse
import dataclasses
import inspect
import json
from typing import Any

from ascops._commands import print_table
from ascops._commands._notes import notes
from ascops._operator import Operator
from ascops._registry import get


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    operator = get(args.operator)
    doc = inspect.cleandoc(type(operator).__doc__ or "")
    if args.json:
        print(
            json.dumps(
                {"name": operator.name, "doc": doc, **_declaration(operator)}, indent=2, default=str
            )
        )
        return 0
    print(f"{operator.name}: {doc}\n\ninputs")
    print_table([(i.name, ", ".join(map(str, i.dtypes)), notes(i)) for i in operator.inputs])
    print("outputs")
    print_table([(o.name, notes(o)) for o in operator.outputs])
    if operator.attrs:
        print("attributes")
        print_table([(a.name, a.type.__name__, notes(a)) for a in operator.attrs])
    if operator.variants:
        print(f"tiling variants\n  {', '.join(operator.variants)}")
    return 0


def _declaration(operator: Operator) -> dict[str, Any]:
    return {
        "inputs": [dataclasses.asdict(each) for each in operator.inputs],
        "outputs": [dataclasses.asdict(each) for each in operator.outputs],
        "attrs": [
            {
                **vars(attr),
                "type": attr.type.__name__,
                "required": attr.required,
                "default": None if attr.required else attr.default,
            }
            for attr in operator.attrs
        ],
        "variants": operator.variants,
    }
