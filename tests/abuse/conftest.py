import functools

import numpy as np
import pytest

import ascops
from ascops import _memory
from ascops.lists import members
from ascops_devkit.testing._generate import draw_trial
from ascops_devkit.testing._tape import Tape

from .judge import Faults, plain

ON_LISTS = [op for op in ascops.operators() if any(each.is_list for each in op.inputs)]
ON_ARRAYS = [op for op in ascops.operators() if op not in ON_LISTS]


def pytest_generate_tests(metafunc):
    """The operators on lists of tensors have a module of their own, which sets `ON_LISTS`."""
    if "op" in metafunc.fixturenames:
        operators = ON_LISTS if getattr(metafunc.module, "ON_LISTS", False) else ON_ARRAYS
        metafunc.parametrize("op", operators, ids=lambda operator: operator.name)


@pytest.fixture(autouse=True)
def small_machine(monkeypatch):
    """So that what is absurd here is absurd on any machine."""
    monkeypatch.setattr(_memory, "_available", lambda: 1 << 30)


@pytest.fixture
def seed(pytestconfig):
    """`--ascops-seed` gives every test other cases and other choices."""
    return pytestconfig.getoption("ascops_seed")


@pytest.fixture
def case(op, seed):
    """A good case that has just been called, so that a spoiled one meets a warm cache."""
    good = small_case(op, seed)
    op(*map(plain, good.inputs), **good.attrs)
    return good


@pytest.fixture
def cases(seed):
    return {operator: small_case(operator, seed) for operator in ascops.operators()}


@pytest.fixture
def faults():
    return Faults()


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    result = yield
    if gathered := pyfuncitem.funcargs.get("faults"):
        assert gathered.tried
        if gathered.found:
            pytest.fail("\n".join(gathered.found), pytrace=False)
    return result


@functools.cache
def small_case(operator, seed):
    """The first generated case that has every input, finite values and little data."""
    reserved = {"noise_shape"}  # It must be absent.
    for number in range(2000):
        trial = draw_trial(operator, ascops.platform("host"), Tape(f"abuse {seed} {number}"))
        tensors = [each for name, each in trial.plan().tensors.items() if name not in reserved]
        if None in tensors or not 6 <= max(tensor.size for tensor in tensors) <= 2000:
            continue
        arrays = [np.asarray(a, np.float64) for value in trial.case.inputs for a in members(value)]
        if all(tensor.size for tensor in tensors) and all(np.isfinite(a).all() for a in arrays):
            return trial.case
    pytest.fail(f"{operator.name} generates no small case")
