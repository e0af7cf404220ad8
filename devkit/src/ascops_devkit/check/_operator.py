"""Checks one operator of a project, on each of its chips and rows."""

import shlex
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascops import ArgumentError, AscopsError, DType
from ascops_devkit.check._case import Case
from ascops_devkit.check._given import Given
from ascops_devkit.check._ledger import Ledger
from ascops_devkit.check._recipe import Recipes
from ascops_devkit.check._reference import Reference
from ascops_devkit.check._report import Report, counted
from ascops_devkit.check._row import RowCheck
from ascops_devkit.check._subject import Subject
from ascops_devkit.check._table import Tables
from ascops_devkit.check._trials import Trials
from ascops_devkit.check._workers import Send
from ascops_devkit.project import Project, load_project


@dataclass(frozen=True)
class Settings:
    given: Given
    platforms: Sequence[str]
    dtypes: Sequence[DType]
    rows: int | None
    include_dirs: Sequence[Path]
    defines: Mapping[str, str]
    reference: Path | None
    strict: bool
    seed: int
    timeout: float
    repeated: Sequence[str]
    """The options that a command needs to repeat any case."""


@dataclass(frozen=True)
class Job:
    project: Project
    path: str
    """As a command is to name it."""
    shares_folder: bool
    settings: Settings


@dataclass(frozen=True)
class Progress:
    """All that is known so far, in case the process gets no further."""

    report: Report
    doing: str
    command: str = ""


def check_operator(job: Job, send: Send) -> None:
    """Sends `Progress`, and last the `Report`."""
    report, settings = Report(job.project.name, job.path), job.settings
    ledger = Ledger(
        report, lambda subject, case: _command(job, subject, case), strict=settings.strict
    )
    send(Progress(report, "building its host code"))
    try:
        operator = load_project(
            job.project, settings.include_dirs, defines=settings.defines, trust_out=True
        )
        chips = [chip for chip in operator.chips if chip in (settings.platforms or [chip])]
        if not chips:
            raise ArgumentError(
                f"it is for {' and '.join(operator.chips) or 'no chip that ascops models'}"
                + f", not {' or '.join(settings.platforms)}" * bool(settings.platforms)
            )
        reference = Reference(settings.reference) if settings.reference else None
        for chip in chips:
            try:
                _check_chip(job, Subject(operator, chip), reference, ledger, send)
            except AscopsError as error:
                ledger.error(error)
    except AscopsError as error:
        ledger.error(error)
    except Exception:
        report.errors.append(f"ascops itself failed:\n{traceback.format_exc()}")
    send(report)


def _check_chip(
    job: Job, subject: Subject, reference: Reference | None, ledger: Ledger, send: Send
) -> None:
    def starting(case: Case) -> None:
        doing = f"running {case} on {subject.platform.name}"
        send(Progress(ledger.report, doing, _command(job, subject, case)))

    settings = job.settings
    ledger.begin(subject)
    given = settings.given.for_operator(subject)
    tables = Tables(subject)
    known = tables.attribute_values()
    trials = Trials(
        subject,
        seed=settings.seed,
        timeout=settings.timeout,
        reference=reference,
        starting=starting,
    )
    recipe, replayed = None, 0
    for dtypes in _rows(subject, settings, ledger):
        given.check_fits(dtypes)
        recipes = Recipes(subject, dtypes, given, known)
        row = RowCheck(subject, trials, ledger, recipes, settings.timeout)
        recipe = row.draw(recipe) or recipe
        if not given.decides_arguments:
            replayed += row.replay(tables.cases(dtypes))
    if not given.decides_arguments:
        if tables:
            ledger.note(f"{replayed:,} run of the {counted(len(tables), 'case')} in its tables")
        for path in tables.unread:
            ledger.note(f"{path} is not used: it is no UTF-8 table in the vendor's format")
    ledger.finish(trials)


def _rows(subject: Subject, settings: Settings, ledger: Ledger) -> list[Mapping[str, DType]]:
    wanted = settings.given.dtypes.items()
    rows = [
        row
        for row in subject.rows
        if all(row[name] == dtype for name, dtype in wanted)
        and (not settings.dtypes or subject.main_dtype(row) in settings.dtypes)
    ]
    if not (subject.rows and (wanted or settings.dtypes or settings.rows)):
        for reason, count in subject.unusable_rows.items():
            ledger.note(f"{counted(count, 'row')} left out: {reason}")
    elif not rows:
        usable = "; ".join(", ".join(map(str, row.values())) for row in subject.rows)
        names = ", ".join(each.name for side in subject.sides for each in side)
        ledger.note(f"no row has those dtypes; for {names} there are: {usable}")
    return rows[: settings.rows]


def _command(job: Job, subject: Subject, case: Case) -> str:
    words = ["ascops", "check", job.path, *["--name", subject.name] * job.shares_folder]
    words += ["--platform", subject.platform.name]
    words += (word for option in case.options() for word in option)
    stated = [*(name for name, each in case.inputs.items() if each), *case.outputs]
    for name, dtype in case.dtypes.items():
        alike = [row for row in subject.rows if all(row[n] == case.dtypes[n] for n in stated)]
        if name not in case.inputs and any(row[name] != dtype for row in alike):
            words += ["--output", f"{name}={dtype.name}"]
            stated.append(name)
    return shlex.join([*words, *job.settings.repeated])
