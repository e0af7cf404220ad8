"""Takes each entry that a package has built for `cpu` through the checker, with `host`'s plans."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import ascops
from ascops import Array, CpuBackend, Operator, Plan
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.testing._calls import Call, calls_of
from ascops_devkit.testing._draw import Draw
from ascops_devkit.testing._generate import nth_trial
from ascops_devkit.testing._tape import Tape
from ascops_devkit.testing._trial import Trial

_MOST_DRAWS = 2000  # For each operator and each call.

Run = Callable[[], None]


@dataclass(frozen=True)
class Entry:
    """One instantiation of a kernel, as its source's `// Build:` lines ask for it."""

    name: str
    search: "_Search"
    strict: bool

    def check(self) -> None:
        """Run the first generated case that launches it. It is an error that none does."""
        run = self.search.case_for(self.name)
        if run is None:
            raise AssertionError(
                f"{self.name} is built, but no generated case launches it on host: draw one in a "
                f"cases.py, add a `call` there, or take the entry out of its `// Build:` line"
            )
        with ascops.using(CheckedBackend(strict=self.strict), "host"):
            run()

    def __str__(self) -> str:
        return self.name


def built_entries(operators: Sequence[Operator], strict: bool) -> list[Entry]:
    """Those of the operators' packages."""
    packages: dict[str, list[Operator]] = {}
    for operator in operators:
        packages.setdefault(type(operator).__module__.partition(".")[0], []).append(operator)
    entries = []
    for package, own in packages.items():
        isa = CpuBackend().isa_of(own[0], folder="")  # The set that has every folder's kernels.
        module = importlib.import_module(f"{package}._kernels_{isa}")
        search = _Search([*map(_of_operator, own), *map(_of_call, calls_of(package).values())])
        entries += [Entry(name, search, strict) for name in sorted(module.kernels)]
    return entries


_Cases = Iterator[tuple[Sequence[Plan], Run]]


class _Search:
    """Draws from each source in turn, only as far as it must, and remembers what it has passed."""

    def __init__(self, sources: Sequence[_Cases]) -> None:
        self._cases = (case for turn in zip(*sources, strict=True) for case in turn)
        self._found: dict[str, Run] = {}

    def case_for(self, entry: str) -> Run | None:
        while entry not in self._found and (case := next(self._cases, None)):
            plans, run = case
            self._found = {each.kernel: run for p in plans for each in p.launches} | self._found
        return self._found.get(entry)


def _of_operator(operator: Operator) -> _Cases:
    def trial(index: int) -> Trial:
        return nth_trial(operator, ascops.platform("host"), 0, index)[0]

    def run(index: int) -> None:
        outcome = trial(index).run()
        if outcome.problems:
            raise AssertionError("\n".join([*outcome.problems, *outcome.description]))

    for index in range(_MOST_DRAWS):
        yield [trial(index).plan()], functools.partial(run, index)


def _of_call(call: Call) -> _Cases:
    def run(index: int) -> None:
        draw = Draw(Tape(str(index)), ascops.platform("host"))
        with ascops.using(platform=draw.platform):
            call(draw)

    for index in range(_MOST_DRAWS):
        recorder, plans = _Recorder(), []
        # A case need not fit its shrunken platform.
        with contextlib.suppress(ascops.TilingError), ascops.using(recorder, "host"):
            run(index)
            plans = recorder.plans
        yield plans, functools.partial(run, index)


class _Recorder(CpuBackend):
    def __init__(self) -> None:
        super().__init__()
        self.plans: list[Plan] = []

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Array | None, ...]], None]:
        self.plans.append(plan)
        return super().prepare(operator, plan)
