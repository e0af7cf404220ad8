"""Plans and runs the cases of one operator on one chip, each only once."""

import contextlib
import dataclasses
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ascops import (
    ArgumentError,
    AscopsError,
    BackendError,
    DTypeError,
    KernelError,
    KernelWarning,
    Plan,
    ShapeError,
    TilingError,
)
from ascops_devkit._time_limit import TimeUp, time_limit
from ascops_devkit.check import _values
from ascops_devkit.check._case import Between, Case, Tensor
from ascops_devkit.check._given import MOST_BYTES
from ascops_devkit.check._reference import Reference
from ascops_devkit.check._subject import Subject
from ascops_devkit.checker._findings import Finding

_MOST_HOST_FAULTS = 40


class NotBuilt(KernelError):
    """The kernel of a case does not compile, or does not fit its definition."""


@dataclass(frozen=True)
class Planned:
    plan: Plan | None
    refusal: str | None = None
    findings: tuple[Finding, ...] = ()
    """In host code."""

    @property
    def nbytes(self) -> int:
        tensors = self.plan.tensors.values() if self.plan else ()
        return sum(each.nbytes for each in tensors if each)


@dataclass(frozen=True)
class Outcome:
    findings: tuple[Finding, ...]
    seconds: float = 0.0
    """Of processor time; 0 if the kernel was compiled for it."""
    finished: bool = True


def identity(finding: Finding) -> object:
    """The same for one fault in every case, dtype and chip."""
    return finding.is_warning, _place(finding)


def _place(finding: Finding) -> object:
    lines = tuple(access.lines[:1] for access in finding.accesses)
    return finding.kind, lines if any(lines) else finding.buffer


class Trials:
    def __init__(
        self,
        subject: Subject,
        *,
        seed: int = 0,
        timeout: float = 0,
        reference: Reference | None = None,
        starting: Callable[[Case], None] = lambda case: None,
    ) -> None:
        """`starting` is told of each case before its kernel runs."""
        self._subject, self._seed, self._timeout = subject, seed, timeout
        self._reference, self._starting = reference, starting
        self._plans: dict[object, Planned] = {}
        self._outcomes: dict[object, Outcome] = {}
        self._unbuilt: dict[object, str] = {}
        self._built: set[object] = set()
        self._host_faults = 0

    def plan(self, case: Case) -> Planned:
        if (key := _key(case)) not in self._plans:
            self._plans[key] = self._plan(case)
        return self._plans[key]

    def refusal(self, case: Case) -> str | None:
        """For a search, which must not wait for host code that fails time after time."""
        if self._host_faults >= _MOST_HOST_FAULTS and _key(case) not in self._plans:
            return "not tried"
        return self.plan(case).refusal

    def run(self, case: Case) -> Outcome:
        """The case must have a plan."""
        if (key := _key(case)) not in self._outcomes:
            self._outcomes[key] = self._run(case)
        return self._outcomes[key]

    def decisive_inputs(self, case: Case, finding: Finding) -> tuple[str, ...]:
        """The drawn inputs for which the finding goes away if all their elements are alike."""
        decisive = []
        for name, tensor in case.inputs.items():
            if tensor and tensor.is_drawn and finding.kind != "wrong-result":
                is_index = _values.index_bound(self._subject, case, name)
                plain = (
                    tensor.values.low if isinstance(tensor.values, Between) else int(not is_index)
                )
                inputs = {**case.inputs, name: Tensor(tensor.shapes, (plain,))}
                other = dataclasses.replace(case, inputs=inputs)
                with contextlib.suppress(NotBuilt):
                    planned = self.plan(other)
                    findings = self.run(other).findings if planned.plan else planned.findings
                    if _place(finding) not in map(_place, findings):
                        decisive.append(name)
        return tuple(decisive)

    def _plan(self, case: Case) -> Planned:
        if sum(t.size * case.dtypes[n].itemsize for n, t in case.inputs.items() if t) > MOST_BYTES:
            return Planned(None, "its inputs must have at most 1 GiB")
        values = {
            each.name: _values.array(self._subject, case, each.name, self._seed)
            for each in self._subject.inputs
            if each.by_value
        }
        try:
            planned = Planned(self._subject.plan(case, values))
        except KernelError as error:
            if not error.findings:
                raise
            first = error.findings[0]
            self._host_faults += _MOST_HOST_FAULTS // 2 if first.kind == "host-hang" else 1
            return Planned(None, f"{first.kind}: {first.message}", error.findings)
        except (ArgumentError, DTypeError, ShapeError, TilingError) as error:
            return Planned(None, str(error.args[0]))
        assert planned.plan
        if planned.nbytes + planned.plan.workspace_bytes > 2 * MOST_BYTES:
            return Planned(None, "its tensors and workspace must have at most 2 GiB")
        return planned if planned.plan.launches else Planned(None, "its outputs are empty")

    def _run(self, case: Case) -> Outcome:
        plan = self.plan(case).plan
        assert plan
        program = plan.launches[0].program
        if program in self._unbuilt:
            raise NotBuilt(self._unbuilt[program])
        self._starting(case)
        inputs = _values.arrays(self._subject, case, self._seed)
        outputs, findings = None, tuple[Finding, ...]()
        started = time.process_time()
        try:
            with warnings.catch_warnings(record=True) as caught, _limit(self._timeout):
                warnings.simplefilter("always", KernelWarning)
                outputs = self._subject.run(plan, inputs)
        except TimeUp:
            return Outcome((), self._timeout, finished=False)
        except AscopsError as error:
            if not (findings := getattr(error, "findings", ())):
                self._unbuilt[program] = str(error.args[0])
                raise NotBuilt(self._unbuilt[program]) from None
        seconds = time.process_time() - started if program in self._built else 0.0
        self._built.add(program)
        for each in caught:
            findings += getattr(each.message, "findings", ())
        if self._reference and outputs is not None:
            findings += self._judge(case, plan, outputs)
        return Outcome(findings, seconds)

    def _judge(self, case: Case, plan: Plan, outputs: dict[str, Any]) -> tuple[Finding, ...]:
        assert self._reference
        # Drawn again, since the kernel may have updated some.
        inputs = _values.arrays(self._subject, case, self._seed)
        try:
            with _limit(self._timeout):
                return tuple(self._reference.judge(inputs, plan.attrs, outputs))
        except TimeUp:
            raise BackendError(f"--reference did not end within --timeout for {case}") from None


def _key(case: Case) -> object:
    return str(case), tuple(case.dtypes.values())


@contextlib.contextmanager
def _limit(seconds: float) -> Iterator[None]:
    """If `TimeUp` is not heeded, a second timer ends the process."""
    signal.setitimer(signal.ITIMER_PROF, seconds and 4 * seconds + 10)
    try:
        with time_limit(seconds):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
