"""`ascops new`."""

import argparse
import json
import shlex
from pathlib import Path

from ascops_devkit.scaffold._scaffold import add_operator, start_package


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="the operator's name, such as MyOp")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument(
        "--in", dest="existing", type=Path, metavar="DIR", help="add it to this package"
    )
    where.add_argument("--package", type=Path, metavar="DIR", help="start a plugin in this folder")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    folder = args.existing or args.package
    written = (add_operator if args.existing else start_package)(args.name, folder)
    if args.json:
        print(json.dumps({"operator": args.name, "wrote": list(map(str, written))}, indent=2))
        return 0
    for path in written:
        print(f"wrote {path}")
    quoted = shlex.quote(str(folder.absolute()))
    print(
        f"\nBuild it so that edits need no reinstall, and test it:\n"
        f"  pip install meson-python ninja pytest\n"
        f"  pip install --no-build-isolation -e {quoted}\n"
        f"  pytest {quoted}/tests\n"
        f"  ascops verify {args.name} --backend checked"
    )
    return 0
