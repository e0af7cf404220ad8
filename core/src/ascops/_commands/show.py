"""`ascops show`."""

import argparse
import dataclasses
import inspect
import json
from typing import Any

from ascops._commands import print_table
from ascops._declaration import Attr, Input, Output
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
    print_table([(i.name, ", ".join(map(str, i.dtypes)), _input_notes(i)) for i in operator.inputs])
    print("outputs")
    print_table([(o.name, _output_notes(o)) for o in operator.outputs])
    if operator.attrs:
        print("attributes")
        print_table([(a.name, a.type.__name__, _attr_notes(a)) for a in operator.attrs])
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


def _input_notes(each: Input) -> str:
    notes = {
        "a list": each.is_list,
        "optional": each.optional,
        "updated in place": each.in_place,
        "one element": each.scalar,
        "its values decide the plan": each.value_dependent,
        f"dtype of {each.like}": each.like,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _output_notes(each: Output) -> str:
    notes = {
        "a list": each.is_list,
        "optional": each.optional,
        f"may be {each.may_be}": each.may_be,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _attr_notes(attr: Attr) -> str:
    notes = ["required" if attr.required else f"default {attr.default}"]
    if attr.length:
        notes.append(f"{attr.length} ints")
    if attr.minimum is not None:
        notes.append(f"at least {attr.minimum}")
    if attr.choices:
        notes.append(f"one of {', '.join(map(str, attr.choices))}")
    return "; ".join(notes)
