"""Runs a case table on the current back end."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import ascops
from ascops import Operator
from ascops.commands import missed_plugins
from ascops_devkit.testing._case import Case
from ascops_devkit.testing._generate import lacks_simt
from ascops_devkit.testing._layouts import CONTIGUOUS
from ascops_devkit.testing._report import Failure, Report
from ascops_devkit.testing._table_case import case_of, output_mismatches
from ascops_devkit.testing._table_file import Row, SkipRow
from ascops_devkit.testing._trial import Outcome, Trial
from ascops_devkit.testing._verify import command, current_platform, new_report

_REFUSALS = (ascops.ArgumentError, ascops.DTypeError, ascops.ShapeError)


@dataclass(frozen=True)
class Verdict:
    row: int
    name: str
    status: str
    reason: str | None = None
    unused_attributes: Sequence[str] = ()
    ran: bool = False


@dataclass
class TableReport:
    verdicts: list[Verdict] = field(default_factory=list)
    reports: dict[str, Report] = field(default_factory=dict)
    unused: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The rows that give an operator an attribute which it does not have."""

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(verdict.status for verdict in self.verdicts)
        return {status: counted[status] for status in ("passed", "failed", "skipped")}

    @property
    def passed(self) -> bool:
        return self.counts["passed"] > 0 and not self.counts["failed"]

    def json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "counts": self.counts,
            "operators": [report.json() for report in self.reports.values()],
            "rows": [asdict(verdict) for verdict in self.verdicts],
        }

    def __str__(self) -> str:
        unrun = [
            f"{verdict.status} {_label(verdict.row, verdict.name)}: {verdict.reason}"
            for verdict in self.verdicts
            if not verdict.ran
        ]
        unused = [
            f"unused: {operator} has no attribute {name!r}, which {count:,} "
            f"{'row gives' if count == 1 else 'rows give'}"
            for (operator, name), count in self.unused.items()
        ]
        total = ", ".join(f"{count:,} {status}" for status, count in self.counts.items())
        return "\n".join([*map(str, self.reports.values()), *unused, *unrun, f"rows: {total}"])


def run_table(
    rows: Iterable[Row], only: Collection[Operator], seed: int, arguments: list[str]
) -> TableReport:
    """`only` limits the operators if it has any. `arguments` name the table in a command."""
    table = TableReport()
    for row in rows:
        name = row.text("testcase_name")
        try:
            operator = _operator(row, only)
            case, unused = case_of(row, operator, seed)
            outcome = _run(row, operator, case)
        except ascops.UnknownOperatorError as reason:
            status = "failed" if missed_plugins(only) else "skipped"
            table.verdicts.append(Verdict(row.number, name, status, str(reason)))
            continue
        except (SkipRow, *_REFUSALS) as reason:
            table.verdicts.append(Verdict(row.number, name, "skipped", str(reason)))
            continue
        report = table.reports.setdefault(operator.name, new_report(operator))
        report.add(outcome)
        table.unused.update((operator.name, each) for each in unused)
        if problems := outcome.problems:
            repeat = command(report, *arguments, f"--row={row.number}", f"--seed={seed}")
            label = _label(row.number, name)
            report.failures.append(Failure(label, problems, list(outcome.description), repeat))
        status = "failed" if problems else "passed"
        why = "; ".join(problems) or None
        table.verdicts.append(Verdict(row.number, name, status, why, unused, ran=True))
    return table


def _operator(row: Row, only: Collection[Operator]) -> Operator:
    row.require_enabled()
    operator = ascops.get(row.text("op_name"))
    if only and operator not in only:
        raise SkipRow(f"{operator.name} was not asked for")
    row.require_no_files("manual_input_binaries", "manual_golden_binaries")
    return operator


def _run(row: Row, operator: Operator, case: Case) -> Outcome:
    layouts = {output.name: CONTIGUOUS for output in operator.outputs}
    trial = Trial(operator, case, current_platform(), layouts)
    try:
        mismatches = output_mismatches(row, trial.plan())
    except ascops.TilingError as error:
        if lacks_simt(error):
            raise SkipRow(str(error)) from None
        mismatches = []  # The run reports it.
    outcome = trial.run()
    if isinstance(outcome.error, _REFUSALS):
        raise outcome.error
    return replace(outcome, faults=(*mismatches, *outcome.faults))


def _label(number: int, name: str) -> str:
    return f"row {number} {name!r}" if name else f"row {number}"
