"""Large outputs are placed for the cache, and their memory is recycled."""

import gc
import os
import resource
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pytest

from ascops import FLOAT32, release_memory
from ascops.front import empty

LARGE = 1 << 20


def block_of(array):
    """Arrays start at several places in the first 4 KiB of a block."""
    return pytest.approx(array.ctypes.data, abs=4096, rel=0)


@pytest.mark.parametrize("size", [LARGE, 40 * LARGE // 4])
def test_a_dead_output_serves_the_next_of_its_size(size):
    first = empty((size,), FLOAT32)
    first[:] = 1
    block = block_of(first)
    del first
    other = np.ones(size, np.float32)  # It would take the block, had that been freed.
    second = empty((size,), FLOAT32)
    second[:] = 2
    assert second.ctypes.data == block
    assert second.ctypes.data % 64 == 0
    assert (second == 2 * other).all()


def test_a_very_large_block_serves_outputs_down_to_a_quarter_of_its_size():
    release_memory()
    for size in (40 * LARGE, 10 * LARGE, 40 * LARGE - 1, 20 * LARGE + 1):
        array = empty((size,), FLOAT32)
        array[:] = size % 7
        assert array.min() == array.max() == size % 7
        del array
    assert release_memory() == 160 * LARGE
    for size in (40 * LARGE, 10 * LARGE - 1):
        empty((size,), FLOAT32)
    assert release_memory() == 4 * size


def test_a_view_keeps_its_memory():
    first = empty((LARGE,), FLOAT32)
    first[:] = 1
    view = first[5:]
    del first
    for each in [empty((LARGE,), FLOAT32) for _ in range(12)]:
        each[:] = 2
    assert (view == 1).all()


def test_outputs_are_ordinary_arrays():
    tracemalloc.start()
    array = empty((LARGE,), FLOAT32)
    traced = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert traced >= array.nbytes
    array[:] = np.arange(LARGE)
    for size in (2 * LARGE, 10):
        array.resize(size, refcheck=False)
        assert array[:10].tolist() == list(range(10))
    assert np._core.multiarray.get_handler_name(np.empty(LARGE)) == "default_allocator"


def test_an_allocation_that_fails_leaves_numpy_as_it_was():
    with pytest.raises(MemoryError):
        empty((1 << 55,), FLOAT32)
    assert np._core.multiarray.get_handler_name() == "default_allocator"


def test_an_operator_dies_with_its_calls(blend, runs):
    operator = type(blend)()
    operator(np.zeros(3, np.float32), np.ones(3, np.float32))
    alive = weakref.ref(operator)
    del operator
    gc.collect()
    assert alive() is None


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="AddressSanitizer keeps what is freed")
def test_kept_memory_is_given_back_on_request():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    release_memory()
    alive, *dead = (empty((10 * LARGE,), FLOAT32) for _ in range(4))
    for each in (alive, *dead):
        each[:] = 1
    del dead, each
    before = resident()
    assert release_memory() == 3 * alive.nbytes
    assert before - resident() > 2 * alive.nbytes
    assert (release_memory(), alive.min()) == (0, 1)
