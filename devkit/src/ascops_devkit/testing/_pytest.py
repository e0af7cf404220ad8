"""The pytest plugin: generated cases in shares, and a fixture for every instruction set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pytest

import ascops
from ascops import Array, Operator, Plan
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.testing._entries import built_entries
from ascops_devkit.testing._generate import CHIPS, supports
from ascops_devkit.testing._report import Report
from ascops_devkit.testing._verify import verify

_QUICK = {"cpu": 100, "checked": 25}
_SHARE = 100  # The cases in one test, which is what pytest-xdist hands to a worker.


@dataclass(frozen=True)
class Share:
    """Some of one operator's cases, on one instruction set or checked platform."""

    operator: Operator
    backend: str
    where: str
    cases: range
    seed: int
    strict: bool = False

    def run(self) -> Report:
        on_cpu = self.backend == "cpu"
        backend = _OneIsa(isa=self.where) if on_cpu else CheckedBackend(strict=self.strict)
        with ascops.using(backend, "host" if on_cpu else self.where):
            return verify(self.operator, self.cases, seed=self.seed)

    def __str__(self) -> str:
        return f"{self.operator.name}-{self.backend}-{self.where}-{self.cases.start}"


class _OneIsa(ascops.CpuBackend):
    """Skips the test where the `cpu` back end would fall back to a narrower instruction set."""

    def isa_of(self, operator: Operator, folder: str | None = None) -> str:
        ascops.CpuBackend().isa_of(operator)  # A package with no kernels is an error.
        try:
            return super().isa_of(operator, folder)
        except ascops.PluginError:
            pytest.skip(f"{operator.name} was not built for {self.isas[0]}")

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Array | None, ...]], None]:
        used = {self.isa_of(operator, each.source.parent.name) for each in plan.launches}
        if used and self.isas[0] not in used:
            pytest.skip(f"{operator.name} was not built for {self.isas[0]}")
        return super().prepare(operator, plan)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascops")
    group.addoption(
        "--ascops-cases",
        type=int,
        metavar="N",
        help="generated cases for each operator, instruction set and checked platform "
        f"(default: {_QUICK['cpu']} on cpu, {_QUICK['checked']} on checked)",
    )
    group.addoption("--ascops-seed", type=int, default=0, metavar="S", help="default: 0")
    strict = "fail on the checker's warnings too"
    group.addoption("--ascops-strict", action="store_true", help=strict)
    parser.addini("ascops_strict", strict, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "generated(*names): the packages or operators behind `share`, `operator` and `entry`",
    )
    cases = config.getoption("ascops_cases")
    if cases is not None and not 1 <= cases <= 1_000_000:
        raise pytest.UsageError(f"--ascops-cases must be from 1 to 1,000,000: it is {cases}")
    # For tests that enter the checked back end, or run a Kernel, themselves.
    if _is_strict(config):
        config.addinivalue_line("filterwarnings", "error::ascops.KernelWarning")


def _is_strict(config: pytest.Config) -> bool:
    return bool(config.getoption("ascops_strict") or config.getini("ascops_strict"))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("generated"):
        operators = [operator for name in marker.args for operator in _operators(name)]
        if "share" in metafunc.fixturenames:
            shares = [share for each in operators for share in _shares(each, metafunc.config)]
            metafunc.parametrize("share", shares, ids=str)
        if "operator" in metafunc.fixturenames:
            metafunc.parametrize("operator", operators, ids=lambda operator: operator.name)
        if "entry" in metafunc.fixturenames:
            strict = _is_strict(metafunc.config)
            metafunc.parametrize("entry", built_entries(operators, strict), ids=str)


@pytest.fixture(params=ascops.CpuBackend().isas)
def isa(request: pytest.FixtureRequest) -> Iterator[str]:
    """Runs the test on the `cpu` back end, once for each instruction set of this machine."""
    with ascops.using(_OneIsa(isa=request.param)):
        yield request.param


def _operators(name: str | Operator) -> list[Operator]:
    if isinstance(name, Operator):  # One that is not registered.
        return [name]
    of_package = [
        each for each in ascops.operators() if type(each).__module__.partition(".")[0] == name
    ]
    return of_package or [ascops.get(name)]


def _shares(operator: Operator, config: pytest.Config) -> Iterator[Share]:
    places = [("cpu", isa) for isa in ascops.CpuBackend().isas]
    platforms = (each for each in (*CHIPS, "host") if supports(operator, ascops.platform(each)))
    places += [("checked", each) for each in platforms]
    seed = config.getoption("ascops_seed")
    for backend, where in places:
        cases = range(config.getoption("ascops_cases") or _QUICK[backend])
        for start in cases[::_SHARE]:
            share = cases[start : start + _SHARE]
            yield Share(operator, backend, where, share, seed, _is_strict(config))
