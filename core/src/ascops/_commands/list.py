"""`ascops list`."""

import argparse
import dataclasses
import json
import textwrap

from ascops._commands import print_table, summary
from ascops._commands._functions import FrontFunction, front_functions, torch_name
from ascops._registry import registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    found = registry()
    operators = [
        {"name": each.name, "plugin": plugin, "torch": torch_name(each), "summary": summary(each)}
        for plugin, each in found.operators.entries()
    ]
    functions = front_functions()
    backends = [each for _, each in found.backends.entries()]
    if args.json:
        report = {
            "operators": operators,
            "functions": list(map(dataclasses.asdict, functions)),
            "backends": [
                {"name": b.name, "platforms": b.platforms, "summary": summary(b)} for b in backends
            ],
            "failed_plugins": found.failures,
        }
        print(json.dumps(report, indent=2))
    else:
        for plugin in sorted({each["plugin"] for each in operators}):
            print(plugin)
            own = [each for each in operators if each["plugin"] == plugin]
            print_table([(o["name"], o["torch"].rpartition(".")[2], o["summary"]) for o in own])
            _print_functions([each for each in functions if each.plugin == plugin])
        if not operators:
            print("No operator package is installed.")
        else:
            print("An operator's second name is the one that it has in torch.ops.ascops.")
        print("back ends")
        print_table([(each.name, ", ".join(each.platforms), summary(each)) for each in backends])
    # Each raises if two plugins claim one name.
    found.operators.all()
    found.backends.all()
    return 0


def _print_functions(functions: list[FrontFunction]) -> None:
    for package in dict.fromkeys(each.package for each in functions):
        names = ", ".join(each.name for each in functions if each.package == package)
        line = f"functions of {package}: {names}"
        print(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    "))
