"""`ascops list`."""

import argparse
import json

from ascops._commands import print_table, summary
from ascops._registry import registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    found = registry()
    operators = [
        {"name": each.name, "plugin": plugin, "summary": summary(each)}
        for plugin, each in found.operators.entries()
    ]
    backends = [each for _, each in found.backends.entries()]
    if args.json:
        report = {
            "operators": operators,
            "backends": [
                {"name": b.name, "platforms": b.platforms, "summary": summary(b)} for b in backends
            ],
            "failed_plugins": found.failures,
        }
        print(json.dumps(report, indent=2))
    else:
        for plugin in sorted({each["plugin"] for each in operators}):
            print(plugin)
            print_table([(o["name"], o["summary"]) for o in operators if o["plugin"] == plugin])
        if not operators:
            print("No operator package is installed.")
        print("back ends")
        print_table([(each.name, ", ".join(each.platforms), summary(each)) for each in backends])
    # Each raises if two plugins claim one name.
    found.operators.all()
    found.backends.all()
    return 0
