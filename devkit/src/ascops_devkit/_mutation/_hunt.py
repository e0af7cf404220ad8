"""Runs an operator's generated cases against each mutant that they reach, until it is caught."""

import enum
import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import ascops
from ascops import Array, KernelError, Operator, Plan
from ascops_devkit._mutation._libraries import (
    MutantBackend,
    copies,
    cpu_limit,
    libraries_of,
    loader,
)
from ascops_devkit._mutation._mutants import Mutant
from ascops_devkit.checker._plans import has_findings
from ascops_devkit.testing._generate import CHIPS, nth_trial, supports
from ascops_devkit.testing._trial import Trial

_MOST_BYTES = 1 << 19  # Larger cases are slow, and show nothing more.


class Fate(enum.Enum):
    FINDING = "caught by the checker"
    WRONG = "caught by a wrong result"
    ENDLESS = "caught by never ending"
    SURVIVED = "survived"
    UNREACHED = "not reached by any case"


class Hunt:
    def __init__(self) -> None:
        self.fates: dict[Mutant, Fate] = {}
        self.runs: Counter[Mutant] = Counter()
        self._backend = MutantBackend()

    def run(self, operator: Operator, cases: int) -> None:
        for trial in itertools.islice(_trials(operator, 10 * cases), cases):
            self._run_trial(trial)

    def _run_trial(self, trial: Trial) -> None:
        if problems := self._judge(trial, None):
            raise KernelError(f"{trial.operator.name} fails with no mutant: {problems[0]}")
        plan, arrays = self._backend.plan, self._backend.arrays
        assert plan
        started = time.process_time()
        expected = _results(plan, arrays, None)
        limit = 0.2 + 20 * (time.process_time() - started)
        reached: set[Mutant] = set()
        for library in libraries_of(plan):
            self.fates = dict.fromkeys(library.mutants, Fate.UNREACHED) | self.fates
            reached |= library.reached()

        for mutant in sorted(reached):
            if self.fates[mutant] not in (Fate.UNREACHED, Fate.SURVIVED):
                continue
            self.runs[mutant] += 1
            try:
                with cpu_limit(limit):
                    results = _results(plan, arrays, mutant)
            except TimeoutError:
                self.fates[mutant] = Fate.ENDLESS
                continue
            if results is None:
                self.fates[mutant] = Fate.FINDING
            elif results != expected and self._judge(trial, mutant):
                self.fates[mutant] = Fate.WRONG
            else:
                self.fates[mutant] = Fate.SURVIVED

    def _judge(self, trial: Trial, mutant: Mutant | None) -> list[str]:
        """What `ascops verify` would say."""
        self._backend.mutant = mutant
        with ascops.using(self._backend):
            return trial.run().problems


def _results(
    plan: Plan, arrays: Sequence[Array | None], mutant: Mutant | None
) -> list[bytes] | None:
    """None if the checker found a fault."""
    arrays = copies(arrays)
    if has_findings(plan, arrays, loader(mutant)):
        return None
    named = zip(plan.tensors, arrays, strict=True)
    return [array.tobytes() for name, array in named if array is not None and name in plan.outputs]


def _trials(operator: Operator, draws: int) -> Iterator[Trial]:
    """On each chip in turn. The two 16-bit floats share their code, so only one is compiled."""
    chips = [chip for chip in map(ascops.platform, CHIPS) if supports(operator, chip)]
    spellings: dict[str, str] = {}
    for index, chip in itertools.product(range(draws), chips):
        trial, _ = nth_trial(operator, chip, chips.index(chip), index)
        plan = trial.plan()
        kernels = {each.kernel.replace("bfloat16_t", "half"): each.kernel for each in plan.launches}
        small = sum(each.nbytes for each in plan.tensors.values() if each) <= _MOST_BYTES
        if kernels and small and all(spellings.get(k, own) == own for k, own in kernels.items()):
            spellings |= kernels
            yield trial
