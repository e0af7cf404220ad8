"""`ascops gate`: have the owners of every touched module agreed to a change?"""

import argparse
from pathlib import Path

from ascops import ArgumentError
from ascops_gate._git import Repository
from ascops_gate._github import PullRequest
from ascops_gate._ownership import Ownership
from ascops_gate._report import as_json, as_markdown
from ascops_gate._review import read_review
from ascops_gate._verdict import judge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 pass, 1 not yet, 2 bad input."
    parser.add_argument(
        "--base", required=True, metavar="REF", help="the target branch; owners are read from it"
    )
    parser.add_argument(
        "--head",
        metavar="REF",
        help="the commit under review (default: HEAD, or the pull request's with --github)",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--review", type=Path, metavar="FILE", help="the review, as JSON")
    source.add_argument("--github", metavar="OWNER/REPO#N", help="a pull request on GitHub")
    for option, default in (("--lgtm", 2), ("--approve", 1)):
        text = f"/{option[2:]} votes that each module needs (default: {default})"
        parser.add_argument(option, type=int, default=default, metavar="N", help=text)
    parser.add_argument("--json", action="store_true", help="print JSON instead of Markdown")


def run(args: argparse.Namespace) -> int:
    for option, votes in (("--lgtm", args.lgtm), ("--approve", args.approve)):
        if votes < 0:
            raise ArgumentError(f"{option} must be 0 or more: got {votes}")
    repository = Repository()
    base = repository.commit("--base", args.base)
    pull = None if args.review else PullRequest(args.github)
    default_head = pull.head if pull else "HEAD"
    head = repository.commit("--head", default_head if args.head is None else args.head)
    review = pull.review(head) if pull else read_review(args.review)
    paths = repository.changes(base, head)
    verdict = judge(Ownership(repository, base), paths, review, head, args.lgtm, args.approve)
    print(as_json(verdict) if args.json else as_markdown(verdict))
    return 0 if verdict.passed else 1
