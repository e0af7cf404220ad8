"""`ascops verify`."""

import argparse
import json

from tqdm import tqdm

import ascops
from ascops import ArgumentError, Operator
from ascops_devkit.testing._generate import supports
from ascops_devkit.testing._report import Report
from ascops_devkit.testing._verify import replay, verify

_MOST_CASES = 10_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="default: all")
    parser.add_argument("--cases", type=int, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--backend", help="cpu (the default) or checked")
    parser.add_argument("--platform", help="default: the back end's")
    parser.add_argument("--case", metavar="CODE", help="repeat the case that a failure printed")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.cases <= _MOST_CASES:
        raise ArgumentError(f"--cases must be from 1 to {_MOST_CASES:,}: it is {args.cases}")
    if args.case is not None and len(args.operators) != 1:
        raise ArgumentError(f"--case needs one operator: {len(args.operators)} were given")
    reports, skipped = [], {}
    with ascops.using(args.backend, args.platform) as target:
        for operator in [ascops.get(name) for name in args.operators] or ascops.operators():
            if reason := _obstacle(operator, target.platform):
                if args.operators:
                    raise ArgumentError(reason)
                skipped[operator.name] = reason
            else:
                reports.append(_verify(operator, args))
            if not args.json:
                print(f"skipped: {reason}" if reason else reports[-1], flush=True)
    if not reports:
        raise ArgumentError("no installed operator has cases to run here; see `ascops list`")
    passed = all(report.passed for report in reports)
    if args.json:
        results = [report._json() for report in reports]
        document = {"passed": passed, "seed": args.seed, "operators": results, "skipped": skipped}
        print(json.dumps(document, indent=2))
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
    with tqdm(range(args.cases), operator.name, unit="case", leave=False, disable=None) as cases:
        return verify(operator, cases, seed=args.seed)
