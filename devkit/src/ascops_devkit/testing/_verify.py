"""Runs generated cases on the current back end."""

import dataclasses
import shlex
from collections import Counter
from collections.abc import Iterable

import ascops
from ascops import Operator, Platform
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.testing._generate import CHIPS, draw_trial, nth_trial, shrink
from ascops_devkit.testing._report import Failure, Report
from ascops_devkit.testing._tape import Choices, Tape, from_code, to_code
from ascops_devkit.testing._trial import Outcome

_MOST_FAILURES = 20  # A run stops here, since more would say nothing new.


def verify(operator: Operator, cases: int | Iterable[int] = 1000, *, seed: int = 0) -> Report:
    """Run that many generated cases, or those with these numbers, on the current back end.

    The report shows the first failure, made small.
    """
    report, platform = new_report(operator), current_platform()
    for index in range(cases) if isinstance(cases, int) else cases:
        trial, choices = nth_trial(operator, platform, seed, index)
        outcome = trial.run()
        report.add(outcome)
        if outcome.problems and not report.failures:
            small = shrink(operator, platform, choices, outcome)
            name = f"case {index} of seed {seed}, made smaller"
            report.failures.append(_failure(operator, report, name, *small))
        if report.failed >= _MOST_FAILURES:
            break
    return report


def replay(operator: Operator, code: str) -> Report:
    """Run the one case that a failure's command names."""
    report, choices = new_report(operator), from_code(code)
    outcome = draw_trial(operator, current_platform(), Tape(choices)).run()
    report.add(outcome)
    if outcome.problems:
        report.failures.append(_failure(operator, report, "the given case", choices, outcome))
    return report


def current_platform() -> Platform:
    with ascops.using() as target:
        return target.platform


def new_report(operator: Operator) -> Report:
    with ascops.using() as target:
        backend = target.backend
    isa = backend.isa_of(operator) if isinstance(backend, ascops.CpuBackend) else None
    variants = Counter(dict.fromkeys(operator.variants, 0))
    return Report(operator.name, backend.name, target.platform.name, isa, variants=variants)


def command(report: Report, *arguments: str) -> str:
    """The command that runs where the report's cases ran."""
    where = ["--backend", report.backend]
    if report.platform in ("host", *CHIPS):  # Any other is a card's, which its back end finds.
        where += ["--platform", report.platform]
    with ascops.using() as target:
        if isinstance(target.backend, CheckedBackend) and target.backend.strict:
            where.append("--strict")
    words = ["ascops", "verify", report.operator, *([] if report.isa else where), *arguments]
    return (f"ASCOPS_ISA={report.isa} " if report.isa else "") + shlex.join(words)


def _failure(
    operator: Operator, report: Report, name: str, choices: Choices, outcome: Outcome
) -> Failure:
    real = current_platform()
    used = dataclasses.asdict(draw_trial(operator, real, Tape(choices)).platform)
    changes = [f"{key}={value}" for key, value in used.items() if value != getattr(real, key)]
    lines = list(outcome.description)
    if changes:
        lines.append(f"platform: {real.name} with {', '.join(changes)}")
    return Failure(name, outcome.problems, lines, command(report, "--case", to_code(choices)))
