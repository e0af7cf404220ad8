import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import ascops
from ascops import _cli
from ascops_devkit.bench import Benchmark, Peer, _growth, _stream, normal, small_calls
from ascops_devkit.bench._copy import Copy


def benchmark(factor):
    peers = [Peer("add", lambda x: lambda: x + x), Peer("Times", lambda x: lambda: factor * x)]
    return lambda: Benchmark((normal(10),), lambda x: 2 * x, peers)


def scaled(times):
    """Each call has a temporary as large as its output."""

    def ours(x, out=None):
        temporary = x + 1
        return np.add(temporary, x, out=out)

    return Benchmark((normal(times * 25_000),), ours, [Peer("unused", None)])


@pytest.fixture
def bench(monkeypatch, capsys):
    """Runs the command on one operator, which has these benchmarks."""
    cases = {"4 float16": benchmark(2), "4 bfloat16": benchmark(2)}
    module = SimpleNamespace(
        CASES=cases, SWEEP={"wrong": benchmark(3)}, scaled=scaled, STREAMING=True
    )
    monkeypatch.setitem(sys.modules, "ascops_devkit.bench.benchmarks", module)
    monkeypatch.setattr(ascops, "operators", lambda: [Copy()])

    def run(*arguments):
        status = _cli.main(["bench", "--seconds", "0.0001", *arguments])
        return status, "".join(capsys.readouterr())

    return run


def test_cases_are_picked_by_whole_words(bench):
    assert bench("--list") == (0, "Copy 4 float16\nCopy 4 bfloat16\n")
    assert bench("--list", "-k", "FLOAT16 4")[1] == "Copy 4 float16\n"
    assert bench("--list", "--sweep", "-k", "wrong", "-k", "bfloat16")[1].count("\n") == 2


def test_a_stream_times_each_shape_when_it_is_new(bench, monkeypatch):
    """On a clock by which a shape takes 3 the first time that a platform sees it, and then 1."""
    clock, seen = [0], set()

    def ours(x):
        with ascops.using() as target:
            clock[0] += 1 if (target.platform, x.shape) in seen else 3
            seen.add((target.platform, x.shape))
        return x

    stream = small_calls(lambda shape, _: Benchmark((np.empty(shape),), ours), (None, 2))
    sys.modules["ascops_devkit.bench.benchmarks"].SWEEP |= stream
    monkeypatch.setattr(_stream, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    (case,) = json.loads(bench("--sweep", "-k", "stream", "--json")[1])["cases"]
    assert (case["case"], case["timings"][0]["seconds"]) == ("Nx2 float32 stream", 3)
    assert case["over_repeated"] == {"whole stream": 3, "last third": 3}
    assert {shape for _, shape in seen} == {(size, 2) for size in range(1, 700)}


def test_json_has_the_chosen_peers_and_threads(bench):
    status, text = bench("--json", "--peers", "times", "--threads", "1")
    report = json.loads(text)
    assert (status, report["summary"]["overall"]["ratios"]) == (0, 2)
    for case in report["cases"]:
        ours, peer = case["timings"]
        assert (ours["contender"], peer["contender"]) == ("ascops", "Times")
        assert peer["speedup"] == peer["seconds"] / ours["seconds"]


@pytest.mark.parametrize(
    ("options", "counts"), [("", [3]), ("--sweep", [1, 3]), ("--sweep --threads 2,1,2", [2, 1])]
)
def test_a_case_is_timed_for_each_count_of_threads(bench, monkeypatch, options, counts):
    monkeypatch.setenv("ASCOPS_NUM_THREADS", "3")
    _, text = bench("--json", "-k", "float16", *options.split())
    assert [case["threads"] for case in json.loads(text)["cases"]] == counts


def test_what_json_printed_loads_as_the_same_report(bench, tmp_path):
    saved, drawn, again = (tmp_path / name for name in ("saved.json", "a.svg", "b.svg"))
    _, text = bench("--json", "--plot", str(drawn))
    saved.write_text(text)
    assert bench("--json", "--load", str(saved), "--plot", str(again)) == (0, text)
    assert drawn.read_text() == again.read_text()
    assert all(case["streaming"] for case in json.loads(text)["cases"])


def test_growth_is_the_ratio_of_times_and_the_memory_beyond_the_arrays(bench, monkeypatch):
    def sizes(entries, seconds):
        return {entry: entry.run().size for entry in entries}

    assert "10 x the work" in bench("--growth")[1]
    monkeypatch.setattr(_growth, "medians", sizes)
    rows = json.loads(bench("--growth", "--json", "--threads", "1")[1])["growth"]
    assert [(row["outputs"], row["ratio"]) for row in rows] == [("reused", 10), ("fresh", 10)]
    assert rows[0]["extra_bytes"] == pytest.approx([100_000, 1_000_000], abs=5000)


def test_growth_does_not_take_updated_state_for_a_new_output():
    kept, state = [], normal(25_000)

    def ours(x):
        kept[:] = [x + 1]
        return x

    benchmarks = [Benchmark((state,), ours, state=[state])] * 2
    (row,) = _growth.measure("Op", benchmarks, seconds=1e-4, outputs=["reused", "fresh"])
    assert row.outputs == "reused"
    assert row.extra_bytes[0] == pytest.approx(100_000, abs=5000)


def test_disagreement_is_a_failure(bench):
    status, text = bench("--sweep", "-k", "wrong")
    assert status == 1
    assert "Times FAILED: its output 0 disagrees with ours" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seconds nan", "--seconds must be above 0 and at most 60: it is nan"),
        ("--threads 0", "--threads must be counts from 1 to 99,999, such as 1,4: it is '0'"),
        ("--threads 1,,2", "--threads must be counts"),
        ("--growth --sweep", "--growth does not go with --sweep"),
        ("Copy --load a.json", "--load does not go with an operator's name"),
        ("--load absent.json", "absent.json: --load must be a readable file: No such file"),
        ("--plot a.png", "--plot must be a .svg file in a writable folder: it is a.png"),
        ("--plot absent/a.svg", "--plot must be a .svg file in a writable folder"),
        ("--plot a.svg --peers none", "--plot needs a case in which a peer was timed"),
        ("-k float", "--case must be whole words of a case's name"),
        ("--peers jax", "--peers must be among add, copy, none, times: it has jax"),
    ],
)
def test_bad_arguments(bench, arguments, message):
    status, text = bench(*arguments.split())
    assert status == 2
    assert message in text
