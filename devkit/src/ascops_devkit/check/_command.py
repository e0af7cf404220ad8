"""`ascops check`."""

import argparse
import collections
import json
import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

import ascops
from ascops import ArgumentError
from ascops_devkit.check import _options
from ascops_devkit.check._given import Given, as_dtype
from ascops_devkit.check._operator import Job, Progress, Settings, check_operator
from ascops_devkit.check._programs import check_file
from ascops_devkit.check._report import Report, exit_status, table
from ascops_devkit.check._workers import Ended, messages

_CASE_SECONDS, _PROGRAM_SECONDS = 30.0, 300.0
_MOST_SECONDS = 10**6
_MOST_JOBS = 256
_FOR_PROJECTS = ("input", "output", "attr", "reference", "dtype", "rows", "name")


class _Bar(tqdm):  # type: ignore[type-arg,misc,unused-ignore]
    monitor_interval = 0  # No thread, whose locks a forked process would share.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This compiles and runs the code under PATH with your rights. A program's own arguments "
        "follow --. Exit status: 1 for any fault, else 2 if something could not be built or ran "
        "no case, else 0."
    )
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="an operator project, a folder with many under it, or a source file with a main",
    )
    parser.set_defaults(passed_on=[])
    _options.add_build_options(parser)
    parser.add_argument(
        "--platform",
        action="append",
        default=[],
        help="only this chip (default: all that it names)",
    )
    parser.add_argument("--strict", action="store_true", help="count warnings as faults")
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"for a case ({_CASE_SECONDS:g} of processor time) or a program "
        f"({_PROGRAM_SECONDS:g}); 0 is no limit",
    )
    parser.add_argument(
        "-j", "--jobs", type=int, metavar="N", help="operators at a time (default: one a core)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    cases = parser.add_argument_group("the cases of a project; whatever is not given is drawn")
    for option, metavar, text in (
        ("--input", "NAME=TENSOR", "'float16[8,33]', 'int32[2]:0,1', 0..9, FILE.npy or none"),
        ("--output", "NAME=TENSOR", "a dtype, or a shape that the project does not infer"),
        ("--attr", "NAME=VALUE", "an attribute; a list has commas"),
        ("--dtype", "DTYPE", "only the rows in which the first tensor has this dtype"),
    ):
        cases.add_argument(option, action="append", default=[], metavar=metavar, help=text)
    cases.add_argument("--rows", type=int, metavar="N", help="only N rows of dtypes, float32 first")
    cases.add_argument(
        "--reference",
        type=Path,
        metavar="FILE.py",
        help="compare the outputs with its reference(*inputs, **attrs)",
    )
    cases.add_argument("--seed", type=int, default=0, help="of the drawn values (default: 0)")


def run(args: argparse.Namespace) -> int:
    reports = []
    for report in _reports(args, args.paths, args.passed_on):
        reports.append(report)
        if not args.json:
            _Bar.write("\n" * (len(reports) > 1) + str(report), sys.stdout)
            sys.stdout.flush()
    status = exit_status(reports)
    if args.json:
        print(json.dumps({"status": status, "reports": [r.json() for r in reports]}, indent=2))
    elif len(reports) > 1:
        print(f"\n{table(reports)}")
    return status


def _reports(
    args: argparse.Namespace, paths: Sequence[str], arguments: Sequence[str]
) -> Iterator[Report]:
    files = [_options.as_word(Path(path)) for path in paths if Path(path).is_file()]
    folders = [path for path in paths if not Path(path).is_file()]
    if arguments and not files:
        raise ArgumentError("the arguments after -- are for a program, and no PATH is a file")
    for option in () if folders else _FOR_PROJECTS:
        if getattr(args, option):
            raise ArgumentError(f"--{option} is for a project, and {files[0]} is a file")
    jobs = _jobs(folders, args.name, _settings(args, _CASE_SECONDS))
    processes = len(os.sched_getaffinity(0)) if args.jobs is None else args.jobs
    if not 1 <= processes <= _MOST_JOBS:
        raise ArgumentError(f"--jobs must be from 1 to {_MOST_JOBS}: it is {processes}")
    for file in files:
        yield check_file(file, arguments, _settings(args, _PROGRAM_SECONDS), output=1 + args.json)
    if jobs:
        yield from _in_order(jobs, processes)


def _settings(args: argparse.Namespace, seconds: float) -> Settings:
    if args.rows is not None and args.rows < 1:
        raise ArgumentError(f"--rows must be 1 or more: it is {args.rows}")
    timeout = seconds if args.timeout is None else args.timeout
    if math.isnan(timeout) or not 0 <= timeout <= _MOST_SECONDS:
        raise ArgumentError(f"--timeout must be from 0 to {_MOST_SECONDS:,}: it is {timeout:g}")
    if args.reference and not args.reference.is_file():
        raise ArgumentError(f"--reference must be a file: there is none at {args.reference}")
    chips = list(map(ascops.platform, args.platform))
    if any(chip.is_host for chip in chips):
        raise ArgumentError("--platform must be a chip, ascend910b or ascend950: it is host")
    repeated = [f"-I{folder}" for folder in args.include_dirs]
    repeated += [f"-D{macro}" for macro in args.defines]
    for option in ("reference", "seed", "timeout"):
        if (value := getattr(args, option)) is not None and (value or option == "timeout"):
            repeated.append(f"--{option}={value}")
    return Settings(
        given=Given.parse(args.input, args.output, args.attr),
        platforms=list(dict.fromkeys(chip.name for chip in chips)),
        dtypes=list(map(as_dtype, args.dtype)),
        rows=args.rows,
        include_dirs=_options.include_dirs(args),
        defines=_options.defines(args),
        reference=args.reference,
        strict=args.strict,
        seed=args.seed,
        timeout=timeout,
        repeated=[*repeated, *["--strict"] * args.strict],
    )


def _jobs(folders: Sequence[str], name: str | None, settings: Settings) -> list[Job]:
    paths = {
        project: _options.path_of(project, folder)
        for folder in folders
        for project in _options.projects_in(folder)
    }
    sharers = collections.Counter(project.folder for project in paths)
    chosen = _options.named(list(paths), name) if paths else []
    return [Job(each, paths[each], sharers[each.folder] > 1, settings) for each in chosen]


def _in_order(jobs: Sequence[Job], processes: int) -> Iterator[Report]:
    """Whichever process ends first, the same run gives the same text."""
    last: dict[int, Progress | Report] = {}
    done: dict[int, Report] = {}
    shown = 0
    with _Bar(total=len(jobs), unit="operator", leave=False, disable=None, miniters=0) as bar:
        for number, message in messages(check_operator, jobs, processes):
            if isinstance(message, Ended):
                done[number] = _final(jobs[number], last.pop(number, None), message.status)
                bar.update()
            else:
                last[number] = message
            if isinstance(message, Progress):
                bar.set_postfix_str(f"{message.report.name}: {message.doing}", refresh=False)
                bar.update(0)
            while shown in done:
                yield done.pop(shown)
                shown += 1


def _final(job: Job, last: Progress | Report | None, status: int) -> Report:
    if isinstance(last, Report):
        return last
    last = last or Progress(Report(job.project.name, job.path), "starting")
    how = f"by a signal ({signal.strsignal(-status)})" if status < 0 else f"with status {status}"
    how = "for taking too long" if status == -signal.SIGPROF else how
    repeat = f"\n  repeat: {last.command}" if last.command else ""
    last.report.errors.append(f"its check ended {how}; it was last {last.doing}{repeat}")
    return last.report
