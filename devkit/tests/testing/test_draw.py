import math

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import Draw
from ascops_devkit.testing._layouts import LAYOUTS, Placed
from ascops_devkit.testing._tape import Tape

CHIP = ascops.platform("ascend950")


@pytest.fixture
def d():
    return Draw(Tape("seed"), CHIP)


def test_sizes_stay_in_range_and_gather_at_edges(d):
    sizes = [d.size(100_000, least=0, edges=(7919,)) for _ in range(1000)]
    assert min(sizes) == 0
    assert max(sizes) <= 100_000
    assert {7918, 7919, 7920} <= set(sizes)
    assert min(d.size(50, least=9) for _ in range(100)) == 9


@pytest.mark.parametrize("elements", [0, 1, 97, 4096])
def test_a_shape_holds_its_elements(d, elements):
    shapes = [d.shape(elements) for _ in range(200)]
    assert {math.prod(shape) for shape in shapes} == {elements}
    assert {len(shape) for shape in shapes} == set(range(1, 9))
    assert len(d.shape(elements, 3)) == 3


def test_special_values_appear_unless_turned_off(d):
    some = np.concatenate([d.floats(5, "float16") for _ in range(300)])
    assert np.isnan(some).any()
    assert {np.inf, -np.inf, 0} <= set(some.tolist())
    none = np.concatenate([d.floats(5, "float16", 1, 3, special=()) for _ in range(300)])
    assert ((none >= 1) & (none <= 3)).all()


def test_integers_include_both_ends(d):
    values = d.integers(100, "uint64", 5, 2**64 - 1)
    assert (values.min(), values.max()) == (5, 2**64 - 1)


def test_an_empty_range_is_an_error(d):
    with pytest.raises(ascops.ArgumentError, match="3 to 2"):
        d.integer(3, 2)


def test_platforms_shrink_and_never_grow():
    platforms = [Draw(Tape(str(seed)), CHIP).platform for seed in range(100)]
    assert CHIP in platforms
    assert min(each.ub_bytes for each in platforms) < 8192
    assert all(each.simt_ub_bytes <= each.ub_bytes <= CHIP.ub_bytes for each in platforms)
    host = ascops.platform("host")
    assert {Draw(Tape(str(seed)), host).platform.max_threads for seed in range(30)} == {1}


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (2, 3, 4)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_keeps_the_values(layout, shape):
    values = np.arange(math.prod(shape), dtype=np.float32).reshape(shape)
    placed = Placed(values, layout, written=True)
    np.testing.assert_array_equal(placed.array, values, strict=True)
    placed.array[...] = 9
    assert placed.is_intact()


def test_layouts_differ_and_repeated_rows_become_a_broadcast():
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    arrays = [Placed(values, layout, written=False).array for layout in LAYOUTS]
    assert len({(a.strides, a.ctypes.data % 64) for a in arrays}) == len(LAYOUTS)
    assert Placed(values[[0, 0]], "padded", written=False).array.strides[0] == 0
    assert Placed(values[[0, 0]], "padded", written=True).array.strides[0] > 0
