"""What the pages ask of a caller is checked, and how the library is made causes no finding."""

from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel
from ascops_devkit.trace import trace

X = np.linspace(-1, 1, 1000, dtype="f4")
FREE = {"ascend910b": (192 - 128) * 1024, "ascend950": (248 - 128) * 1024}
OLD, NEW = FREE


@pytest.mark.parametrize(
    ("case", "chip", "n", "kind", "words"),
    [
        ("Given", OLD, [224], "temporary-space", "at least 256 bytes of temporary space"),
        ("Left", OLD, [FREE[OLD] - 32], "temporary-space", "the buffers leave 32"),
        ("NoPipe", OLD, [], "temporary-space", "from a TPipe, and none is alive"),
        ("InPlace", NEW, [], "overlap", "Sin's destination overlaps its source"),
        ("FloorInPlace", OLD, [], "overlap", "Floor's destination overlaps its source"),
        ("FloorShifted", OLD, [], "overlap", "Floor's destination overlaps its source"),
        ("SpaceOnSource", NEW, [], "overlap", "Sin's temporary space overlaps its source"),
        ("SpaceAfterwards", OLD, [], "undefined-value", "temporary space that a high-level call"),
        ("StackAcross", OLD, [], "undefined-value", "temporary space that a high-level call"),
        ("Reused", OLD, [], "undefined-value", "was allowed to spoil"),
        ("ReusedByReduce", NEW, [2, 8], "undefined-value", "was allowed to spoil"),
        ("Misaligned", NEW, [], "misaligned", "Sin needs an address"),
        ("TooMany", NEW, [], "out-of-tensor", "Sin uses 16388 bytes"),
        ("Integers", NEW, [], "unsupported", "Sin does not take int32_t"),
        ("Newer", OLD, [], "unsupported", "ascend910b has no Rint"),
        ("Configured", OLD, [], "unsupported", "ascend910b has no config"),
        ("Ragged", OLD, [], "parameter", "inner must be a whole number of 32-byte blocks"),
        ("Mismatched", NEW, [4, 8, 3, 1], "parameter", "must be from 4 to 4: it is 3"),
        ("Unordered", NEW, [], "missing-sync", "Sin on V writes"),
    ],
)
def test_a_fault_names_the_callers_line(on, case, chip, n, kind, words):
    with pytest.raises(ascops.KernelError) as caught:
        on(chip)(case, "f4", *n, a=X, dropped="abcdyzw" * (case == "NoPipe"))
    (finding,) = caught.value.findings
    assert (finding.kind, finding.is_warning) == (kind, case == "FloorInPlace")
    assert words in finding.message
    lines = [line for access in finding.accesses for line in access.lines]
    assert any(f"CASE({case})" in line.text for line in lines)
    assert not any("sdk" in line.file.rsplit("tests", 1)[-1] for line in lines)


@pytest.mark.parametrize(
    ("case", "chip", "n"),
    [
        ("Given", OLD, 256),
        ("Given", NEW, 0),
        ("Left", OLD, FREE[OLD] - 256),
        ("Left", NEW, FREE[NEW]),
    ],
)
def test_the_least_space_is_enough(on, case, chip, n):
    np.testing.assert_allclose(on(chip)(case, "f4", n, a=X).results(y=1000), np.sin(X), atol=1e-7)


@pytest.mark.parametrize("chip", FREE)
def test_what_is_allowed(on, chip):
    rig = on(chip)
    np.testing.assert_array_equal(
        rig("TruncInPlace", "f4", a=X * 9).results(a=64), np.trunc(X * 9)[:64]
    )
    *_, last = rig("Chained", "f4", a=X).results(b=64, y=64, z=64, w=64)
    np.testing.assert_allclose(last, np.sin(np.sin(abs(X[:64]))), 1e-6)
    sines, counted = rig("Masked", "f4", a=X).results(y=64, z=5)
    np.testing.assert_allclose(sines, np.sin(X[:64]), 1e-6)
    np.testing.assert_array_equal(counted, abs(X[:5]))
    assert (rig("Stack", "f4", FREE[chip] - 4000).results(y=8) == 1003).all()


def test_an_undefined_source_is_followed_through_a_choice_of_constants(on):
    on(NEW)("Sign", "f4", 3, blank="a", dropped="ay")
    with pytest.raises(ascops.KernelError, match="UB that was never written"):
        on(NEW)("Sign", "f4", 3, blank="a", dropped="a")


def test_the_timeline_prices_a_call_by_its_work(on):
    kernel, timelines = Kernel(Path(__file__).with_name("kernels") / "contract.cpp", "run"), []
    rig = type(on(NEW))(lambda *arguments: timelines.append(trace(kernel, *arguments)), NEW)
    rig("Sign", "f4", 0), rig("Sign", "f4", 1024, a=X), rig("Sign", "f4", 2048, a=X)
    none, once, twice = (each.estimated_us for each in timelines)
    assert once > none
    assert twice - once == pytest.approx(once - none, rel=0.1)
