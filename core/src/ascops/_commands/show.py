"""`ascops show`."""

import argparse
import dataclasses
import inspect
import json
import textwrap
from typing import Any

from ascops._commands import print_table
from ascops._commands._functions import front_functions, torch_name
from ascops._commands._notes import notes
from ascops._errors import UnknownOperatorError
from ascops._names import name_key
from ascops._operator import Operator
from ascops._registry import get


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", help="an operator, a front function, or both if named alike")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    wanted = name_key(args.operator)
    functions = [
        each
        for each in front_functions()
        if wanted in (name_key(each.name), name_key(f"{each.package}.{each.name}"))
    ]
    try:
        operator = get(args.operator)
    except UnknownOperatorError:
        if not functions:
            raise
        operator = None
    if args.json:
        report = {} if operator is None else _declaration(operator)
        report["functions"] = list(map(dataclasses.asdict, functions))
        print(json.dumps(report, indent=2, default=str))
        return 0
    if operator is not None:
        _print_operator(operator)
    for each in functions:
        print(f"function\n  {each.package}.{each.name}{each.signature}")
        print(textwrap.indent(each.doc, "    "))
    return 0


def _doc(operator: Operator) -> str:
    return inspect.cleandoc(type(operator).__doc__ or "")


def _print_operator(operator: Operator) -> None:
    print(f"{operator.name}: {_doc(operator)}\n\ninputs")
    print_table([(i.name, ", ".join(map(str, i.dtypes)), notes(i)) for i in operator.inputs])
    print("outputs")
    print_table([(o.name, notes(o)) for o in operator.outputs])
    if operator.attrs:
        print("attributes")
        print_table([(a.name, a.type.__name__, notes(a)) for a in operator.attrs])
    if operator.variants:
        print(f"tiling variants\n  {', '.join(operator.variants)}")
    print(f"in PyTorch\n  {torch_name(operator)}")


def _declaration(operator: Operator) -> dict[str, Any]:
    return {
        "name": operator.name,
        "doc": _doc(operator),
        "torch": torch_name(operator),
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
