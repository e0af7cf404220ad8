"""Fills in the report of one operator."""

import dataclasses
from collections.abc import Callable

from ascops import AscopsError, KernelError
from ascops_devkit.check._case import Case
from ascops_devkit.check._report import ChipReport, Found, Report
from ascops_devkit.check._subject import Subject
from ascops_devkit.check._trials import Outcome, Planned, Trials, identity
from ascops_devkit.checker._findings import Finding

INEXCUSABLE = {"missing-sync", "event", "leak", "use-after-free", "unsupported", "mode"}
"""No argument makes these right."""
_MOST_REASON = 300


class Ledger:
    def __init__(
        self, report: Report, command: Callable[[Subject, Case], str], *, strict: bool
    ) -> None:
        self.report, self._command, self._strict = report, command, strict
        self._found: dict[object, Found] = {}

    def begin(self, subject: Subject) -> None:
        """What follows is for that chip."""
        self._subject = subject
        self._chip = ChipReport(subject.platform.name, subject.auto_sync)
        self.report.chips.append(self._chip)
        self._smallest: dict[object, tuple[Case, Finding]] = {}
        self._counted: set[object] = set()
        self._keys: dict[object, set[int]] = {}

    def note(self, text: str) -> None:
        if text and text not in self._chip.notes:
            self._chip.notes.append(text)

    def error(self, error: AscopsError) -> None:
        self.report.unbuilt |= isinstance(error, KernelError)
        if (text := str(error.args[0])) not in self.report.errors:
            self.report.errors.append(text)

    def has_key(self, case: Case, key: int) -> bool:
        return key in self._keys.get(_row(case), ())

    def has_several_tiles(self, planned: Planned) -> bool:
        cores = planned.plan.cores if planned.plan else 0
        return cores > 1 and planned.nbytes > cores * self._subject.platform.ub_bytes

    def count(self, case: Case, planned: Planned, outcome: Outcome | None) -> None:
        chip = self._chip
        if (key := (str(case), _row(case))) in self._counted:
            return
        self._counted.add(key)
        if planned.plan and outcome and outcome.finished:
            chip.run += 1
            self._keys.setdefault(_row(case), set()).add(planned.plan.launches[0].key)
            chip.rows, chip.keys = len(self._keys), sorted(set().union(*self._keys.values()))
            chip.most_cores = max(chip.most_cores, planned.plan.cores)
            chip.several_tiles |= self.has_several_tiles(planned)
        elif planned.refusal and not planned.findings:
            chip.refused += 1
            if chip.refused == 1:
                reason = " ".join(planned.refusal.split())[:_MOST_REASON]
                self.note(f"first refused: {case}: {reason}")

    def record(self, finding: Finding, case: Case) -> bool:
        """Whether it is now the finding's smallest case. Another chip's case stays."""
        key, platform = identity(finding), self._chip.platform
        if found := self._found.get(key):
            found.platforms += [platform] * (platform not in found.platforms)
            smallest = self._smallest.get(key)
            if not smallest or smallest[0].size <= case.size or smallest[0].dtypes != case.dtypes:
                return False
        self._smallest[key] = case, finding
        self._found[key] = Found(
            dataclasses.replace(finding, is_warning=finding.is_warning and not self._strict),
            [platform],
            str(case),
            self._command(self._subject, case),
            () if finding.kind in INEXCUSABLE else case.guesses,
            origin=case.origin,
        )
        self.report.findings = list(self._found.values())
        return True

    def finish(self, trials: Trials) -> None:
        """The end of a chip."""
        for key, (case, finding) in self._smallest.items():
            found, plan, name = self._found[key], trials.plan(case).plan, finding.buffer or ""
            is_inferred = self._subject.infers_shapes and name not in (*case.inputs, *case.outputs)
            if plan and is_inferred and (output := plan.outputs.get(name)):
                found.inferred = f"{name} is {output.shape}"
            if not finding.kind.endswith("hang"):
                found.drawn = trials.decisive_inputs(case, finding)
            if found.drawn and finding.message.startswith("the assertion"):
                # That is how a kernel refuses values, such as a matrix that has no inverse.
                found.finding = dataclasses.replace(finding, is_warning=not self._strict)


def _row(case: Case) -> object:
    return tuple(case.dtypes.values())
