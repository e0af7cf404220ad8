"""The runner, with NumPy functions as contenders. No test depends on how long anything takes."""

import itertools
import time

import numpy as np
import pytest

from ascops_devkit.bench import Benchmark, Peer, _timing, normal
from ascops_devkit.bench._copy import KINDS, Copy
from ascops_devkit.bench._race import race
from ascops_devkit.bench._result import Result, Timing

X = normal(1000)


def double(x, out=None):
    return np.multiply(x, 2, out=out)


def run(*peers, ours=double, inputs=(X,), **options):
    return race("Op", "case", Benchmark(inputs, ours, peers, **options), seconds=1e-4)


def timed(result):
    return [(timing.contender, timing.outputs) for timing in result.timings]


def test_like_is_compared_with_like_beside_the_fastest_copy():
    result = run(Peer("add", lambda x: lambda: x + x))
    ours, copy = ([(name, "reused"), (name, "fresh")] for name in ("ascops", "copy"))
    assert timed(result) == [*ours, ("add", "fresh"), *copy]
    assert result.over_fastest_peer("reused") is None
    assert result.timings[-1].method in KINDS
    assert result.bytes_moved == 8000


def test_reused_outputs_are_one_array():
    outs = []

    def ours(x, out=None):
        outs.append(out)
        return double(x, out)

    run(ours=ours)
    assert len({id(out) for out in outs if out is not None}) == 1
    assert any(out is None for out in outs)


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (lambda x: np.append(2 * x[:-1], 9), "its output 0 disagrees with ours"),
        (lambda x: 2.01 * x, "its output 0 disagrees with ours"),
        (lambda x: 2 * x[None], "its output 0 has shape (1, 1000), and ours has (1000,)"),
        (lambda x: None, "there is no output to compare"),
        (lambda x: 1 // 0, "ZeroDivisionError: integer division or modulo by zero"),
    ],
)
def test_a_peer_that_does_other_work_is_not_timed(function, problem):
    result = run(Peer("other", lambda x: lambda: function(x)))
    assert result.problems["other"].startswith(problem[:40])
    assert "other" not in dict(timed(result))
    assert "other FAILED" in str(result)


def test_a_missing_peer_is_named():
    result = run(Peer("absent", None, needs=("numpy", "no_such_module")))
    assert "absent is missing: not installed: no_such_module" in str(result)
    assert not result.problems


def test_a_peer_may_have_its_own_layout_or_only_the_same_distribution():
    backwards = Peer("back", lambda x: lambda: 2 * x, inputs=(X[::-1],), result=np.flip)
    assert not run(backwards).problems
    other = Peer("other", lambda x: lambda: 2 * normal(1000, seed=1))
    assert not run(other, agree=lambda a, b: abs(a.std() - b.std()) < 0.2).problems


def test_each_contender_updates_its_own_state():
    state = np.zeros(1000, np.float32)
    peer = Peer("add", lambda state, x: lambda: np.add(state, x, out=state))
    result = run(peer, ours=lambda s, x: s.__iadd__(x), inputs=(state, X), state=[state])
    assert timed(result) == [("ascops", "reused"), ("add", "reused"), ("copy", "reused")]
    assert not state.any()


def test_contenders_take_turns_and_wait_for_idle_threads_in_between(monkeypatch):
    log = []
    monkeypatch.setattr(_timing, "_wait_for_idle_threads", lambda: log.append("."))
    entries = [_timing.Entry(name, "fresh", lambda name=name: log.append(name)) for name in "abc"]
    _timing.medians(entries, 1e-5)
    assert "".join(name for name, _ in itertools.groupby(log)) == ".a.b.c.b.a.b.c.b.a.b.c"


def test_the_figure_is_the_median(monkeypatch):
    now, durations = [0], itertools.cycle([2, 2, 900, 2, 1])
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    entry = _timing.Entry("a", "fresh", lambda: now.append(now.pop() + next(durations)))
    assert _timing.medians([entry], 1) == {entry: 2}


def test_the_wait_lasts_while_the_process_is_busy(monkeypatch):
    used = iter([0, 1, 1, 2, 2, 2, "unread"])
    monkeypatch.setattr(time, "process_time", lambda: next(used))
    _timing._wait_for_idle_threads()
    assert list(used) == ["unread"]


def test_ratios():
    rows = [("ascops", 2e-3), ("slow", 9e-3), ("quick", 3e-3), ("copy", 1e-3)]
    result = Result("Op", "case", timings=[Timing(n, "reused", s, "cached") for n, s in rows])
    assert result.json()["over_fastest_peer"] == {"reused": 1.5, "fresh": None}
    assert "9.00 ms  we have 4.50 x its speed" in str(result)
    assert "1.00 ms  we take 2.00 x its time (cached)" in str(result)


@pytest.mark.parametrize("size", [0, 1, 513, 1_000_003])
@pytest.mark.parametrize("kind", KINDS)
def test_the_copy_copies(isa, kind, size):
    source = np.random.default_rng(0).integers(1, 256, size, np.uint8)
    target = np.zeros(size + 1, np.uint8)
    Copy()(source, kind=kind, threads=2, out=target[:size])
    np.testing.assert_array_equal(target, np.append(source, 0))
