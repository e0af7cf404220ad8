"""`ascops affected`: the tox environments that a change needs."""

import argparse
import json

from ascops_gate._affected import affected, default_environments
from ascops_gate._git import Repository


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'To run them: tox -e "$(ascops affected --base main)"'
    parser.add_argument("--base", required=True, metavar="REF", help="the target branch")
    parser.add_argument(
        "--head",
        metavar="REF",
        help="the change's last commit (default: the working tree, with its untracked files)",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(args: argparse.Namespace) -> int:
    repository = Repository()
    base = repository.commit("--base", args.base)
    head = None if args.head is None else repository.commit("--head", args.head)
    names = affected(repository.changes(base, head), default_environments(repository.top))
    print(json.dumps(names) if args.json else ",".join(names))
    return 0
