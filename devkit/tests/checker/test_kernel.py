"""Kernel: its arguments, its errors, and kernels that misbehave."""

import ctypes
import platform
import signal
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel, Workspace

KERNELS = Path(__file__).with_name("kernels").resolve()
TILING = struct.pack("II", 512, 128)


@pytest.fixture
def add():
    return Kernel(KERNELS / "add.cpp", defines={"DTYPE_X": "half"})


def operands():
    x, y = np.random.default_rng(0).normal(size=(2, 8 * 512)).astype(np.float16)
    return x, y, np.zeros_like(x)


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950", "host"])
def test_an_operator_projects_kernel_runs(add, chip):
    x, y, z = operands()
    add.run(x, y, z, TILING, blocks=8, platform=chip, outputs=[z])
    np.testing.assert_array_equal(z, x + y)


def test_tiling_key_picks_the_branch(add):
    x, y, z = operands()
    add.run(x, y, z, TILING, blocks=8, tiling_key=1)
    np.testing.assert_array_equal(z, x - y)


def test_one_array_may_be_input_and_output(add):
    x, y, _ = operands()
    expected = x + y
    add.run(x, y, x, TILING, blocks=8, outputs=[x])
    np.testing.assert_array_equal(x, expected)


def test_threads_may_share_a_kernel(add):
    x, y, _ = operands()
    results = np.zeros((8, x.size), x.dtype)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda z: add.run(x, y, z, TILING, blocks=8), results))
    assert (results == x + y).all()


def test_only_outputs_must_be_written_whole(add):
    x, y, z = operands()
    with pytest.raises(ascops.KernelError, match="1024 bytes of argument 3 are never written"):
        add.run(x, y, z, TILING, blocks=7, outputs=[z])
    assert not z.any()
    add.run(x, y, z, TILING, blocks=7)
    np.testing.assert_array_equal(z, np.where(np.arange(x.size) < 7 * 512, x + y, 0))


def test_tiling_that_is_too_short_is_a_finding(add):
    with pytest.raises(ascops.KernelError, match="padding after the 4 bytes of argument 4"):
        add.run(*operands(), TILING[:4])


def test_report_in_full(add):
    x, y, z = operands()
    z.flags.writeable = False
    with pytest.raises(ascops.KernelError) as caught:
        add.run(x, y, z, TILING, platform="ascend910b")
    assert str(caught.value) == (
        "the checker found 1 fault in add on ascend910b\n\n"
        "read-only: DataCopy writes argument 3, which is read-only\n"
        "  DataCopy writes (core 0, pipe MTE3)\n"
        f"    {KERNELS / 'add.cpp'}:48: DataCopy(zs[at], c, t.tile);\n"
        "  bytes 0 to 256 of argument 3\n"
        "  fix: write to an output or to workspace"
    )


class Pair(ctypes.Structure):
    _fields_ = (("first", ctypes.c_int32), ("second", ctypes.c_float))


def run_values(**changes):
    arguments = {"out": np.zeros(8), "absent": None, "a": np.int8(-3), "b": 1 << 40}
    arguments |= {"c": np.float32(0.5), "d": 1.5, "e": np.True_, "pair": Pair(7, 2.5)} | changes
    Kernel(KERNELS / "misc.cpp", "values").run(*arguments.values())
    return arguments["out"].tolist()


@pytest.mark.parametrize(
    "pair", [Pair(7, 2.5), struct.pack("if", 7, 2.5), np.array((7, 2.5), "i4,f4")]
)
def test_values_arrive(pair):
    assert run_values(pair=pair) == [1, -3, 1 << 40, 0.5, 1.5, 1, 7, 2.5]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"extra": 1}, "values takes 8 arguments: it is given 9"),
        ({"a": 128}, "argument 3 must be an int from -128 to 127: it is 128"),
        ({"b": 1.0}, "argument 4 must be an int"),
        ({"c": "1"}, "argument 5 must be a number"),
        ({"d": 1e6}, "argument 6 must fit in a float16: it is 1000000.0"),
        ({"pair": bytes(7)}, "argument 8 is a struct, so it must be its 8 bytes: it is 7 bytes"),
        ({"out": [0.0] * 8}, "argument 1 is a pointer"),
        ({"out": np.zeros(16)[::2]}, "argument 1 must be contiguous"),
        ({"out": np.zeros(8, object)}, "argument 1 must hold numbers"),
        ({"out": np.zeros(8, ">f8")}, "byte order"),
    ],
)
def test_bad_argument(changes, message):
    with pytest.raises(ascops.AscopsError, match=message):
        run_values(**changes)


def test_bad_options(add):
    x, y, z = operands()
    for call, message in [
        (lambda: add.run(x, y, z, TILING, blocks=0), "blocks must be an int from 1 to 65,535"),
        (lambda: add.run(x, y, z, TILING, platform="910"), "no platform"),
        (lambda: add.run(x, y, z, TILING, outputs=z), "outputs must be a list"),
        (lambda: add.run(x, y, z, TILING, outputs=[z.copy()]), "among the arrays"),
        (lambda: add.run(x, y, x[1:], TILING), "arguments 1 and 3 .* partly overlap"),
        (lambda: Workspace(-1), "nbytes must be"),
        (lambda: Kernel(KERNELS / "absent.cpp"), "source must be a file"),
        (lambda: Kernel(KERNELS / "add.cpp", "add()"), "entry must be"),
        (lambda: Kernel(KERNELS / "add.cpp", defines={"T": np.float16}), "defines must map"),
        (lambda: Kernel(KERNELS / "add.cpp", include_dirs="."), "must be a list"),
        (lambda: Kernel(KERNELS / "add.cpp", include_dirs=[KERNELS / "no"]), "must hold folders"),
        (lambda: Kernel(KERNELS / "add.cpp", auto_sync="off"), "auto_sync must be a bool"),
    ]:
        with pytest.raises(ascops.ArgumentError, match=message):
            call()


def test_more_than_memory_holds_is_refused(add):
    x, y, _ = operands()
    with pytest.raises(ascops.ArgumentError, match="argument 3 has 1,099,511,627,776 bytes"):
        add.run(x, y, Workspace(2**40), TILING)


def misbehave(how):
    out = np.zeros(1, np.int32)
    try:
        Kernel(KERNELS / "misc.cpp", "misbehave").run(out, how)
    except BaseException:
        assert out[0] == 0
        raise
    return out[0]


@pytest.mark.parametrize("how", ["divide", "recurse", "jump", "overrun"])
def test_a_crash_is_a_finding(how):
    if how == "divide" and platform.machine() != "x86_64":
        pytest.skip("only x86 traps a division by zero")
    with pytest.raises(ascops.KernelError) as caught:
        misbehave(["divide", "recurse", "jump", "overrun"].index(how))
    assert caught.value.findings[0].kind in ("crash", "out-of-buffer")
    assert how != "divide" or "7 / how" in str(caught.value)
    assert misbehave(-1) == 1


@pytest.mark.parametrize(
    "how", [4, 5, 6, 7], ids=["in its own code", "in the checker's", "in printf", "in libm"]
)
def test_an_endless_kernel_can_be_interrupted(how):
    misbehave(-1)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            misbehave(how)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert misbehave(-1) == 1
