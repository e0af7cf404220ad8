from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel
from ascops_devkit.trace import trace

SOURCE = Path(__file__).with_name("kernels") / "stages.cpp"
POOLS, SHAPES, ATOMICS, FLAG, BESIDE, OVERSIZED = range(6)


def run(which, fault=0, stages=0, auto_sync=True, call=Kernel.run, **options):
    x = np.arange(3 * 16384 + 8, dtype=np.float32)
    y, words = np.zeros_like(x), np.zeros(96, np.int32)
    words[0] = stages
    kernel = Kernel(SOURCE, "run", auto_sync=auto_sync)
    result = call(kernel, which, x, y, words, fault, blocks=4 if which in (2, 3) else 1, **options)
    return SimpleNamespace(x=x, y=y, words=words, result=result)


@pytest.mark.parametrize("platform", ["ascend910b", "ascend950"])
def test_pools_share_ub_stage_by_stage(platform):
    # More stages than a TPipe has buffers, or a chip has mutexes.
    done = run(POOLS, stages=40, platform=platform, strict=True)
    np.testing.assert_array_equal(done.y[:-8], done.x[:-8] + 3)
    (launch,) = run(POOLS, stages=3, platform=platform, call=trace).result.launches
    assert (launch.ub_bytes, launch.bytes_written) == (2 * 65536 + 32, 3 * 65536)


def test_an_inner_pool_that_claims_too_many_buffers_is_a_warning():
    with pytest.warns(ascops.KernelWarning, match="3 buffers is cut from one that has room for 2"):
        run(POOLS, 2)


def test_a_tensor_that_only_claims_bytes_past_ub_is_a_warning():
    with pytest.warns(ascops.KernelWarning, match="this tensor ends at byte 254048"):
        assert run(OVERSIZED).words[0] == 5


def test_shapes_go_with_their_tensors():
    assert run(SHAPES).words[:4].tolist() == [24, 4, 12, 1]


def test_scalar_atomics():
    done = run(ATOMICS, strict=True)
    assert done.x[0] == 3
    assert done.words[:12].tolist() == [1, -3, 4, 7, 0, 4, 0, 0, 0, 1, 2, 3]
    assert run(BESIDE).words[:2].tolist() == [7, 5]


def test_a_core_waits_for_the_others_flag():
    done = run(FLAG, auto_sync=False, strict=True)
    np.testing.assert_array_equal(done.y[:24], np.repeat([1, 2, 3], 8))


@pytest.mark.parametrize(
    ("which", "fault", "message"),
    [
        (POOLS, 1, "queue: InitBuffer is given a TBufPool that has no bytes"),
        (POOLS, 3, "a TBufPool of 131104 bytes is to share one of 131072"),
        (POOLS, 4, "a TBufPool may have 3 buffers: this makes 4"),
        (POOLS, 5, "a TBufPool has 131072 bytes: this makes 131104"),
        (POOLS, 6, "out-of-tensor"),
        (POOLS, 7, "leak"),
        (POOLS, 8, "HardEvent::MTE3_MTE2"),
        (POOLS, 9, "since its TBufPool was reset"),
        (OVERSIZED, 1, "out-of-tensor"),
        (OVERSIZED, 2, "ub-exhausted: the buffers need"),
        (SHAPES, 1, "a tensor that was given no shape"),
        (ATOMICS, 1, "core-race"),
        (ATOMICS, 2, "AtomicAdd does not take int16_t"),
        (ATOMICS, 3, "misaligned"),
        (ATOMICS, 4, "stale-cache"),
        (FLAG, 1, "HardEvent::S_MTE3"),
        (FLAG, 2, "core-race"),
        (FLAG, 3, "core-race"),
        (FLAG, 4, "hang: a loop waits"),
        (BESIDE, 1, "HardEvent::MTE3_S"),
    ],
)
def test_faulty_twins(which, fault, message):
    with pytest.raises(ascops.KernelError, match=message):
        run(which, fault, stages=2 * (which == POOLS), auto_sync=which != FLAG)


def test_the_910b_has_no_scalar_atomics():
    with pytest.raises(ascops.KernelError, match="ascend910b has no AtomicAdd"):
        run(ATOMICS, platform="ascend910b")
