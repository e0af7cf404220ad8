"""The runner, with NumPy functions as contenders. No test depends on how long anything takes."""

import itertools
import time

import numpy as np
import pytest

import ascops
from ascops_devkit.bench import Benchmark, Peer, _timing, cases, normal
from ascops_devkit.bench._copy import KINDS, Copy
from ascops_devkit.bench._race import race
from ascops_devkit.bench._result import BEYOND_CACHE_BYTES, Result, Timing

X = normal(1000)


def double(x, out=None):
    return np.multiply(x, 2, out=out)


def run(*peers, ours=double, inputs=(X,), **options):
    return race("Op", "case", Benchmark(inputs, ours, peers, **options), seconds=1e-4)


def timed(result):
    return [(timing.contender, timing.outputs) for timing in result.timings]


def test_a_case_in_the_cache_has_no_copy():
    result = run()
    assert timed(result) == [("ascops", "reused"), ("ascops", "fresh")]
    assert result.bytes_moved == 8000


def test_like_is_compared_with_like_beside_the_fastest_copy():
    result = run(Peer("add", lambda x: lambda: x + x), bytes_moved=BEYOND_CACHE_BYTES)
    ours, copy = ([(name, "reused"), (name, "fresh")] for name in ("ascops", "copy"))
    assert timed(result) == [*ours, ("add", "fresh"), *copy]
    assert [ratio.outputs for ratio in result.ratios()] == ["fresh"]
    assert result.timings[-1].method in KINDS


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


def test_a_peer_that_only_rounds_worse_is_timed():
    def benchmark(shape, dtype):
        coarse = Peer("coarse", lambda x: lambda: (2 * x + 512) - 512)
        other = Peer("other", lambda x: lambda: 3 * x)
        return Benchmark((normal(shape, dtype),), double, [coarse, other])

    (make,) = cases(benchmark, [(1000,)], ["float16"]).values()
    result = race("Op", "case", make(), seconds=1e-4)
    assert list(dict(timed(result))) == ["ascops", "coarse"]
    assert (list(result.inexact), list(result.problems)) == (["coarse"], ["other"])
    assert "coarse agrees only in float32: its output 0 disagrees" in str(result)


@pytest.mark.parametrize("spoilt", [slice(-1, None), slice(5000, 5100), slice(None, None, 4096)])
def test_large_outputs_are_sampled_well_enough(spoilt):
    def spoil(x):
        y = 2 * x
        y[spoilt] = 99
        return y

    peers = Peer("same", lambda x: lambda: x + x), Peer("other", lambda x: lambda: spoil(x))
    assert list(run(*peers, inputs=(normal(1 << 19),)).problems) == ["other"]


def test_zeros_do_not_pass_for_a_sparse_output():
    sparse = np.zeros(1 << 20, np.float32)
    sparse[12345] = 1
    assert run(Peer("zeros", lambda x: lambda: 0 * x), inputs=(sparse,)).problems


def test_large_data_is_normal_and_its_rows_differ():
    x = normal((1024, 2048), "float16").astype(np.float32)
    assert (x.mean(), x.std()) == pytest.approx((0, 1), abs=0.01)
    assert len({row.tobytes() for row in x}) == 1024


@pytest.mark.parametrize("threads", [1, 2])
def test_a_result_says_how_many_threads_ran(threads):
    with ascops.using(ascops.CpuBackend(threads=threads)):
        assert run(ours=lambda x: x).threads == threads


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
    assert timed(result) == [("ascops", "reused"), ("add", "reused")]
    assert not state.any()


def test_work_on_state_that_also_allocates_counts_as_fresh():
    peer = Peer("add", lambda x: lambda: x + x)
    assert timed(run(peer, state=[X], allocates=True)) == [("ascops", "fresh"), ("add", "fresh")]


class Machine:
    """Clocks that only the entries' calls move, and each reading by 0.1 us."""

    def __init__(self, monkeypatch):
        self.now, self.spun, self.log = 0.0, 0.0, []
        monkeypatch.setattr(time, "perf_counter", self.read)
        monkeypatch.setattr(_timing, "_time_of_other_threads", lambda: self.spun)
        monkeypatch.setattr(_timing, "_wait_for_idle_threads", lambda: self.log.append("."))

    def read(self):
        self.now += 1e-7
        return self.now

    def entry(self, name, *seconds, threaded=False, outputs="fresh", field=None):
        durations = itertools.cycle(seconds)

        def call():
            self.log.append(name)
            self.now += next(durations)
            self.spun += threaded

        return _timing.Entry(name, outputs, call, field=field)


@pytest.fixture
def machine(monkeypatch):
    return Machine(monkeypatch)


def test_contenders_take_turns_and_wait_after_one_that_used_threads(machine):
    _timing.medians([machine.entry(name, 1e-3, threaded=name != "b") for name in "abc"], 1e-5)
    assert "".join(name for name, _ in itertools.groupby(machine.log)) == ".a.bc.ba.bc.ba.bc"


def test_the_figure_is_the_median(machine):
    entry = machine.entry("a", 2e-3, 2e-3, 0.9, 2e-3, 1e-3)
    assert _timing.medians([entry], 0.1)[entry] == pytest.approx(2e-3, rel=1e-3)


def test_reading_the_clock_does_not_count_in_a_short_call(machine):
    entry = machine.entry("a", 5e-7)
    assert _timing.medians([entry], 1e-3)[entry] == pytest.approx(5e-7, rel=0.002)


def test_only_a_peer_far_behind_another_of_its_kind_leaves_early(machine):
    entries = [
        machine.entry("ours", 9.0),
        machine.entry("first", 1.0, field="peers"),
        machine.entry("close", 1.4, field="peers"),
        machine.entry("uneven", 9.0, 1.0, field="peers"),
        machine.entry("far", 1.6, field="peers"),
        machine.entry("reusing", 9.0, field="peers", outputs="reused"),
        machine.entry("copy", 0.1, field="copy"),
    ]
    times = _timing.medians(entries, 1e-3)
    assert [machine.log.count(entry.contender) for entry in entries] == [5, 5, 5, 5, 2, 5, 5]
    assert times[entries[4]] == pytest.approx(1.6)


def test_the_wait_lasts_while_other_threads_are_busy(monkeypatch):
    used = iter([0, 1, 1, 2, 2, 2, "unread"])
    monkeypatch.setattr(time, "process_time", lambda: next(used))
    _timing._wait_for_idle_threads()
    assert list(used) == ["unread"]


def test_ratios():
    rows = [("ascops", 2e-3), ("slow", 9e-3), ("quick", 3e-3), ("copy", 1e-3)]
    result = Result("Op", "case", 1, timings=[Timing(n, "reused", s, "cached") for n, s in rows])
    assert result.json()["over_fastest_peer"] == {"reused": 1.5}
    assert "9.00 ms  we have 4.50 x its speed" in str(result)
    assert "1.00 ms  we take 2.00 x its time (cached)" in str(result)


def test_a_peer_that_allocates_and_is_still_the_fastest_counts_against_reused_outputs_too():
    rows = [("ascops", "reused", 1), ("ascops", "fresh", 2), ("a", "reused", 9), ("b", "fresh", 3)]
    ratios = Result("Op", "case", 1, timings=[Timing(*row) for row in rows]).ratios()
    assert [(ratio.rival, ratio.value) for ratio in ratios] == [("b", 3), ("b", 1.5)]


@pytest.mark.parametrize("size", [0, 1, 513, 1_000_003])
@pytest.mark.parametrize("kind", KINDS)
def test_the_copy_copies(isa, kind, size):
    source = np.random.default_rng(0).integers(1, 256, size, np.uint8)
    target = np.zeros(size + 1, np.uint8)
    Copy()(source, kind=kind, threads=2, out=target[:size])
    np.testing.assert_array_equal(target, np.append(source, 0))
