"""`ascops verify`."""

import argparse
import json
from pathlib import Path

from tqdm import tqdm

import ascops
from ascops import ArgumentError, Operator
from ascops.commands import missed_plugins
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.checker._once import each_warning_once
from ascops_devkit.testing._generate import supports
from ascops_devkit.testing._report import Report
from ascops_devkit.testing._table import run_table
from ascops_devkit.testing._table_file import read_rows
from ascops_devkit.testing._verify import replay, verify

_CASES = 1000
_MOST_CASES = 10_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="default: all")
    parser.add_argument("--cases", type=int, metavar="N", help=f"default: {_CASES}")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--backend", help="cpu (the default), checked or npu")
    parser.add_argument("--platform", help="default: the back end's")
    parser.add_argument("--strict", action="store_true", help="fail on the checker's warnings too")
    parser.add_argument("--case", metavar="CODE", help="repeat the case that a failure printed")
    table = parser.add_argument_group("a table of cases, in place of generated ones")
    table.add_argument("--table", type=Path, metavar="FILE.csv", help="in the vendor's format")
    table.add_argument("--row", type=int, metavar="N", help="only this row of the file")
    table.add_argument(
        "--delimiter",
        choices=(",", ";", "|", "tab"),
        metavar="D",
        help=", ; | or tab (default: the header's)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    stray = ("cases", "case") if args.table else ("row", "delimiter")
    for name in stray:
        if getattr(args, name) is not None:
            raise ArgumentError(f"--{name} {'does not go with' if args.table else 'needs'} --table")
    with each_warning_once():
        return _run_table(args) if args.table else _run_generated(args)


def _backend(args: argparse.Namespace) -> str | ascops.Backend | None:
    name: str | None = args.backend
    if args.strict and name != CheckedBackend.name:
        raise ArgumentError(f"--strict needs --backend checked: the back end is {name or 'cpu'}")
    return CheckedBackend(strict=True) if args.strict else name


def _run_table(args: argparse.Namespace) -> int:
    only = [ascops.get(name) for name in args.operators]
    rows = read_rows(args.table, "\t" if args.delimiter == "tab" else args.delimiter)
    if not rows:
        raise ArgumentError(f"--table must have a case below its header: {args.table} has none")
    if args.row is not None and not (rows := [row for row in rows if row.number == args.row]):
        raise ArgumentError(f"--row must be the number of a row that has a case: it is {args.row}")
    arguments = [f"--{n}={getattr(args, n)}" for n in ("table", "delimiter") if getattr(args, n)]
    progress = tqdm(rows, unit="row", leave=False, disable=None)
    with ascops.using(_backend(args), args.platform), progress:
        report = run_table(progress, only, args.seed, arguments)
    print(json.dumps(report.json(), indent=2) if args.json else report)
    return 0 if report.passed else 1


def _run_generated(args: argparse.Namespace) -> int:
    if args.cases is not None and not 1 <= args.cases <= _MOST_CASES:
        raise ArgumentError(f"--cases must be from 1 to {_MOST_CASES:,}: it is {args.cases}")
    if args.case is not None and len(args.operators) != 1:
        raise ArgumentError(f"--case needs one operator: {len(args.operators)} were given")
    reports, skipped = [], {}
    with ascops.using(_backend(args), args.platform) as target:
        for operator in [ascops.get(name) for name in args.operators] or ascops.operators():
            if reason := _obstacle(operator, target.platform):
                if args.operators:
                    raise ArgumentError(reason)
                skipped[operator.name] = reason
            else:
                reports.append(_verify(operator, args))
            if not args.json:
                print(f"skipped: {reason}" if reason else reports[-1], flush=True)
    missed = missed_plugins(args.operators)
    if not reports and not missed:
        raise ArgumentError("no installed operator has cases to run here; see `ascops list`")
    passed = all(report.passed for report in reports) and not missed
    if args.json:
        results = [report.json() for report in reports]
        document = {"passed": passed, "seed": args.seed, "operators": results, "skipped": skipped}
        print(json.dumps(document | {"failed_plugins": missed}, indent=2))
    else:
        for plugin in missed:
            print(f"FAILED: the plugin {plugin} did not load, so its operators were not verified")
    return 0 if passed else 1


def _obstacle(operator: Operator, platform: ascops.Platform) -> str | None:
    try:
        operator.companion("cases")
    except ascops.PluginError as error:
        return str(error)
    if not supports(operator, platform):
        return f"{operator.name} needs SIMT, which {platform.name} lacks"
    return None


def _verify(operator: Operator, args: argparse.Namespace) -> Report:
    if args.case is not None:
        return replay(operator, args.case)
    numbers = range(args.cases or _CASES)
    with tqdm(numbers, operator.name, unit="case", leave=False, disable=None) as cases:
        return verify(operator, cases, seed=args.seed)
