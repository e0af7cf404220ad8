import json
import sys
from types import SimpleNamespace

import pytest

import ascops
from ascops import _cli
from ascops_devkit.bench import Benchmark, Peer, normal
from ascops_devkit.bench._copy import Copy


def benchmark(factor):
    peers = [Peer("add", lambda x: lambda: x + x), Peer("Times", lambda x: lambda: factor * x)]
    return lambda: Benchmark((normal(10),), lambda x: 2 * x, peers)


@pytest.fixture
def bench(monkeypatch, capsys):
    """Runs the command on one operator, which has these benchmarks."""
    cases = {"4 float16": benchmark(2), "4 bfloat16": benchmark(2)}
    module = SimpleNamespace(CASES=cases, SWEEP={"wrong": benchmark(3)})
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


def test_json_has_the_chosen_peers_and_threads(bench):
    status, text = bench("--json", "--peers", "times", "--threads", "1")
    report = json.loads(text)
    assert (status, list(report["geometric_mean"])) == (0, ["fresh"])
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
        ("-k float", "--case must be whole words of a case's name"),
        ("--peers jax", "--peers must be among add, copy, none, times: it has jax"),
    ],
)
def test_bad_arguments(bench, arguments, message):
    status, text = bench(*arguments.split())
    assert status == 2
    assert message in text
