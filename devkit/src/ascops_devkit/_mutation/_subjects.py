"""What mutants are tried on: plans with their data, from operators' generated cases."""

import contextlib
import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import ascops
from ascops import Array, Backend, KernelError, Operator, Plan, Platform
from ascops_devkit._mutation._libraries import copies, loader
from ascops_devkit._mutation._mutants import Mutant
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.checker._plans import has_findings
from ascops_devkit.testing import Draw, stat_rel_err
from ascops_devkit.testing._calls import calls_of
from ascops_devkit.testing._generate import nth_trial, supports
from ascops_devkit.testing._tape import Tape
from ascops_devkit.testing._trial import Trial

_MOST_BYTES = 1 << 19  # Larger cases are slow, and show nothing more.
_DRAWS_A_CASE = 20

Outputs = list[Array]


@dataclass(frozen=True)
class Case:
    plan: Plan
    arrays: Sequence[Array | None]
    is_wrong: Callable[[Mutant, Outputs, Outputs], bool]
    """Given a mutant, its outputs and those without it, which differ."""


Subject = Callable[[int], Iterator[Case]]
"""Gives its first cases, from up to that many draws."""


def subjects(names: Sequence[str]) -> dict[str, Subject]:
    """Operators, and the folders whose cases.py has a `call` of a front function."""
    operators = ascops.operators()
    calls = {
        folder: functools.partial(_of_call, call)
        for package in packages()
        for folder, call in calls_of(package).items()
    }
    if names:
        operators = [ascops.get(name) for name in names if name not in calls]
        calls = {name: calls[name] for name in names if name in calls}
    return {**{each.name: functools.partial(_of_operator, each) for each in operators}, **calls}


def packages() -> dict[str, Path]:
    names = {type(each).__module__.partition(".")[0] for each in ascops.operators()}
    return {name: Path(str(sys.modules[name].__file__)).parent for name in sorted(names)}


def first_cases(subject: Subject, count: int) -> Iterator[Case]:
    return itertools.islice(subject(_DRAWS_A_CASE * count), count)


@dataclass(eq=False)
class _Recorder(Backend):
    """Keeps what it is given. With a mutant it also runs that; otherwise it leaves the call."""

    name = "checked"
    platforms = CheckedBackend.platforms

    mutant: Mutant | None = None

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Array | None, ...]], None]:
        def run(arrays: tuple[Array | None, ...]) -> None:
            if not self.mutant:
                raise _Recorded(plan, copies(arrays))
            # The hunt has judged the findings: only the outputs are wanted here.
            has_findings(plan, arrays, loader(self.mutant), strict=False)

        return run


class _Recorded(Exception):
    pass


class _Sieve:
    """Passes the plans that are worth their time.

    The two 16-bit floats share their code, so only the first to come is compiled.
    """

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def passes(self, plan: Plan) -> bool:
        kernels = {each.kernel.replace("bfloat16_t", "half"): each.kernel for each in plan.launches}
        small = sum(each.nbytes for each in plan.tensors.values() if each) <= _MOST_BYTES
        known = all(self._spellings.get(kind, own) == own for kind, own in kernels.items())
        if kernels and small and known:
            self._spellings |= kernels
        return bool(kernels) and small and known


def _platforms() -> list[Platform]:
    return [ascops.platform(name) for name in CheckedBackend.platforms]


def _of_operator(operator: Operator, draws: int) -> Iterator[Case]:
    platforms, sieve = [each for each in _platforms() if supports(operator, each)], _Sieve()
    for draw in range(draws):
        index, turn = divmod(draw, len(platforms))
        trial, _ = nth_trial(operator, platforms[turn], turn, index)
        if not sieve.passes(trial.plan()):
            continue
        with ascops.using(_Recorder()):
            outcome = trial.run()
        if not isinstance(outcome.error, _Recorded):
            raise KernelError(f"a case of {operator.name} does not launch: {outcome.problems}")
        plan, arrays = outcome.error.args
        yield Case(plan, arrays, functools.partial(_fails_verify, trial))


def _fails_verify(trial: Trial, mutant: Mutant, *_: Outputs) -> bool:
    with ascops.using(_Recorder(mutant)):
        return bool(trial.run().problems)


def _of_call(call: Callable[[Draw], None], draws: int) -> Iterator[Case]:
    sieve = _Sieve()
    for index, platform in zip(range(draws), itertools.cycle(_platforms())):
        draw = Draw(Tape(str(index)), platform)
        try:
            # A case need not fit its shrunken platform.
            with contextlib.suppress(ascops.TilingError), ascops.using(_Recorder(), draw.platform):
                call(draw)
        except _Recorded as recorded:
            plan, arrays = recorded.args
            if sieve.passes(plan):
                yield Case(plan, arrays, _strays)


def _strays(_: Mutant, outputs: Outputs, expected: Outputs) -> bool:
    """With no reference, the unmutated kernel stands in for one."""
    return not all(map(stat_rel_err, outputs, expected))
