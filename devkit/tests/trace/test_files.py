import collections
import dataclasses
import itertools
import json
from xml.etree import ElementTree

import pytest

import ascops
from ascops_devkit.trace import _perfetto, trace

CAVEAT = "a model's estimate, uncalibrated against hardware"


def lanes_of(path):
    """The slices of each named process and thread."""
    events = json.loads(path.read_text())["traceEvents"]
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M"}
    lanes = collections.defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            process = names[event["pid"], 0].partition(" (")[0].partition(".")[0]
            lanes[process, names.get((event["pid"], event["tid"]))].append(event)
    return lanes


def texts_of(path):
    return [each.text for each in ElementTree.parse(path).iterfind("{*}text")]


@pytest.mark.parametrize("mode", ["plain", "read_scalar", "meet"])
def test_the_trace_has_a_lane_for_each_pipe(stream, tmp_path, mode):
    timeline = stream(tiles=5, extra=3, passes=8, buffers=1, blocks=2, mode=mode)
    lanes = lanes_of(timeline.save(tmp_path / "t")[0])
    (launch,) = lanes.pop(("Launches", None))
    assert launch["dur"] == pytest.approx(timeline.estimated_us, abs=1e-3)
    assert set(lanes) == set(itertools.product(("core 0", "core 1"), ("S", "V", "MTE2", "MTE3")))
    for slices in lanes.values():  # Perfetto drops a slice that overlaps the one before.
        for a, b in itertools.pairwise(slices):
            assert 0 <= a["dur"] <= b["ts"] - a["ts"] + 1e-9
    copies = [each for each in lanes["core 1", "MTE2"] if each["cat"] == "work"]
    assert [each["args"]["bytes"] for each in copies] == [4096] * 5
    assert copies[0]["args"]["line"].endswith("DataCopy(a, xs[at], kTile);")
    assert sum(each["name"] == "wait for MTE2" for each in lanes["core 1", "V"]) == 5
    waits = {each["name"] for each in lanes["core 1", "S"] if each["cat"] == "wait"}
    assert ("wait for other cores" in waits) == (mode == "meet")
    last = lanes["core 1", "S"][-1]
    assert (last["ts"] + last["dur"] == pytest.approx(launch["dur"])) == (mode == "meet")
    assert ("wait for V" in waits) == (mode == "read_scalar")


def test_the_picture_maps_ub_and_keeps_a_users_text_as_text(stream, tmp_path):
    platform = dataclasses.replace(ascops.platform("ascend950"), name="</text><script>&\x01")
    texts = texts_of(stream(tiles=4, platform=platform).save(tmp_path / "t")[1])
    assert {"MTE2 copy in", "1  VECIN, 2 x 4,096 B", "2  VECOUT, 2 x 4,096 B"} <= set(texts)
    assert any(text.endswith("in, buffers, kTile * sizeof(float));") for text in texts)
    assert "stream on </text><script>& " in texts


def test_every_report_says_that_times_are_estimates(stream, tmp_path):
    timeline = stream()
    for text in (str(timeline), *(path.read_text() for path in timeline.save(tmp_path / "t"))):
        assert CAVEAT in text


@pytest.mark.parametrize(
    ("tiles", "shown"), [(30, "only the slowest 1 of 2 cores"), (1500, "only the start")]
)
def test_a_long_run_makes_small_files(stream, tmp_path, monkeypatch, tiles, shown):
    monkeypatch.setattr(_perfetto, "MOST_SLICES", 400)
    events, picture = stream(tiles=tiles, extra=1, blocks=2).save(tmp_path / "t")
    lanes = lanes_of(events)
    assert lanes.pop(("Launches", None))[0]["args"]["shown"].startswith(shown)
    assert 200 < sum(map(len, lanes.values())) <= 400
    assert {core for core, _ in lanes} == {"core 0"}
    assert ("A close-up of the middle" in texts_of(picture)) == (tiles == 1500)
    assert picture.read_text().count("<rect") < 1500


def test_a_run_with_no_work(stream, tmp_path):
    assert stream(tiles=0).launches[0].bounding_pipe is None
    for timeline in (stream(tiles=0), trace(lambda: None)):
        assert timeline.estimated_us == 0
        assert CAVEAT in texts_of(timeline.save(tmp_path / "t")[1])[0]


def test_a_bad_stem_writes_nothing(stream, tmp_path):
    (tmp_path / "t.svg").mkdir()
    for stem in (tmp_path / "t", tmp_path / "missing" / "t", tmp_path, 3):
        with pytest.raises(ascops.ArgumentError, match="stem must"):
            stream().save(stem)
    assert [each.name for each in tmp_path.iterdir()] == ["t.svg"]
