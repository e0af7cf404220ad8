"""Summaries and pictures of saved results, whose times are made up."""

import json
from xml.etree import ElementTree

import pytest

from ascops import _cli
from ascops_devkit.bench._report import Report
from ascops_devkit.bench._result import Result, Timing

SVG = "{http://www.w3.org/2000/svg}"


def result(operator, case, threads=1, *, streaming=False, outputs="reused", **seconds):
    timings = [Timing(name, outputs, time) for name, time in {"ascops": 1, **seconds}.items()]
    return Result(operator, case, threads, streaming, timings=timings)


RESULTS = [
    result("A", "8 float32", torch=8, other=9, copy=0.8, streaming=True),
    result("A", "8 float32", 4, torch=0.5, copy=0.1, streaming=True, outputs="fresh"),
    result("A", "9 float16", copy=0.5, streaming=True),
    result("B", "8 bfloat16", torch=16, copy=0.01),
]


def saved(results=RESULTS, machine="Z80 (portable)"):
    return json.dumps(Report(machine, {"torch": "2"}, results).json(), indent=2)


@pytest.fixture
def load(tmp_path, capsys):
    def run(*contents, options=()):
        paths = [tmp_path / f"{index}.json" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = _cli.main(["bench", *options, "--load", *map(str, paths)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def draw(load, tmp_path):
    def run(results):
        assert load(saved(results), options=["--plot", str(tmp_path / "a.svg")])[0] == 0
        return ElementTree.parse(tmp_path / "a.svg")

    return run


def test_the_summary_in_json(load):
    summary = json.loads(load(saved(), options=["--json"])[1])["summary"]
    overall, (a, b) = summary["overall"], summary["operators"].values()
    assert [each["geometric_mean"] for each in (overall, a, b)] == pytest.approx([4, 2, 16])
    assert overall["by_outputs"] == pytest.approx({"reused": 128**0.5, "fresh": 0.5})
    assert (overall["ratios"], overall["without_peer"]) == (3, 1)
    assert overall["behind"] == [overall["lowest"]] == a["behind"]
    assert list(a["lowest"].values()) == ["A", "8 float32", 4, "fresh", "torch", 0.5]
    assert (a["worst_over_copy"]["value"], b["worst_over_copy"], b["behind"]) == (10, None, [])


def test_the_summary_in_text(load):
    status, text = load(saved())
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert (status, lines[0]) == (0, "Z80 (portable)")
    assert {
        "All 3 4.00 x 1 0.50 x torch: 8 float32, 4 threads, fresh",
        "A 0.50 x torch: 8 float32, 4 threads, fresh",
        "A 10.00 x copy: 8 float32, 4 threads, fresh",
        "No peer was timed in 1 of 4 cases.",
    } <= set(lines)


def test_a_later_file_replaces_only_the_same_case_with_the_same_threads(load):
    later = saved([result("A", "8 float32", 4, torch=3), result("C", "1", torch=5)], "6502")
    report = json.loads(load(saved(), later, options=["--json"])[1])
    ratios = [list(case["over_fastest_peer"].values()) for case in report["cases"]]
    assert ratios == [[8], [3], [], [16], [5]]
    assert (report["machine"], report["versions"]) == ("Z80 (portable) and 6502", {"torch": "2"})


def test_small_calls_stay_out_of_the_means(load):
    stream = result("A", "Nx8 float32 stream", outputs="fresh", torch=0.25)
    stream.over_repeated = {"whole stream": 3.0, "last third": 1.25}
    layer = result("B", "4x8 float32 pytorch", outputs="fresh", torch=7)
    layer.through_torch = True
    both = saved([*RESULTS, stream, layer])
    assert json.loads(both)["summary"] == json.loads(saved())["summary"]
    rows = [line.split()[-6:] for line in load(both)[1].splitlines()[-2:]]
    assert rows == [
        ["0.25", "x", "3.00", "x", "1.25", "x"],
        ["1000.00", "ms", "7.00", "x", "-", "-"],
    ]


def test_a_file_of_the_first_release_loads(load):
    document = json.loads(saved())
    for case in document["cases"]:
        del case["through_torch"], case["over_repeated"], case["inexact"]
    assert load(json.dumps(document)) == load(saved())


def test_a_saved_failure_is_still_one(load):
    status, text = load(saved([Result("A", "8", 1, problems={"torch": "it disagrees"})]))
    assert status == 1
    assert "A 8, 1 thread   torch: it disagrees" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_shell_loads(load, encoding):
    assert load(saved().replace("\n", "\r\n").encode(encoding)) == load(saved())


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "Expecting value: line 1"),
        (saved()[:-40], "line "),
        (saved() + saved(), "Extra data"),
        (b"\x89PNG", "can't decode"),
        ("[" * 100_000, "recursion"),
        ("[1]", 'there is no "cases" in [1]'),
        ('{"cases": [{"operator": 7}]}', '"operator" is 7'),
        (saved().replace('"seconds": 8', '"seconds": 0'), "no call takes 0 seconds"),
        (saved().replace('"seconds": 8', '"seconds": NaN'), "no call takes nan seconds"),
        (saved().replace('"fresh"', '"Fresh"'), "\"outputs\" is 'Fresh'"),
        (saved().replace('"ascops"', '"x"'), "A 8 float32, 1 thread needs one timing of ascops"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_any_other_file_is_refused(load, content, reason):
    status, text = load(saved(), content)
    assert status == 2
    assert "1.json: --load must be all that one `ascops bench --json` printed" in text
    assert reason in text


def test_dots_and_the_mean_lie_on_the_logarithmic_axis(draw):
    picture = draw(RESULTS)
    labels = {text.text: float(text.get("x")) for text in picture.iter(f"{SVG}text")}
    one, doubling = labels["1 x"], labels["2 x"] - labels["1 x"]
    groups = list(picture.iter(f"{SVG}g"))[-3:]  # The legend's come first.
    powers = [(float(dot.get("cx")) - one) / doubling for (dot,) in groups]
    assert powers == pytest.approx([3, -1, 4], abs=0.02)
    assert (labels["geometric mean 4.00 x"] - one) / doubling == pytest.approx(2, abs=0.02)
    assert [group.get("fill") == "none" for group in groups] == [True, False, True]
    assert groups[0].get("stroke") == groups[1].get("stroke") != groups[2].get("stroke")
    assert "Z80 (portable); torch 2" in labels


def test_a_name_stays_text_in_the_picture(draw):
    picture = draw([result("<script>&\0", "odd", torch=1e5)])
    assert "<script>& " in [text.text for text in picture.iter(f"{SVG}text")]
