"""An object on a vector core has its block's cube core compute for it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

# What each case multiplies the product by.
FACTORS = {"served": 1, "from_l1": 1} | dict.fromkeys(
    ("tiles_in_ub", "tiles_ahead", "all_in_ub", "awaited", "from_ub"), 2
)


def arguments(rig, name):
    a, b, c = rig.operands(192, 50, 80)
    return (name, a, b, np.zeros(c.shape, "f4")), c


@pytest.mark.parametrize("name", FACTORS)
def test_products_on_two_blocks(rig, name):
    given, c = arguments(rig, name)
    assert_array_equal(rig(*given, singleCoreM=48), FACTORS[name] * c)


def test_an_operand_in_ub_has_the_whole_rows_or_on_the_950_padded_ones(rig):
    a, b, _ = rig.operands(32, 50, 64)
    pitch = 64 if rig.chip == "ascend910b" else 48
    in_ub = np.zeros(a.size, a.dtype)
    in_ub[: 32 * pitch] = a[:, :pitch].ravel()
    found = rig(
        "from_ub", np.tile(in_ub, 2), b, np.zeros((64, 50), "f4"), singleCoreM=32, singleCoreK=40
    )
    assert_array_equal(found[:32], 2 * a[:, :40].astype("f4") @ b[:40])


@pytest.mark.parametrize("name", ["joint", "two_masters"])
def test_one_product_for_both_vector_cores(rig, name):
    a, b, c = rig.operands()
    assert_array_equal(rig(name, a, b, np.zeros(c.shape, "f4")), 2 * c)


@pytest.mark.parametrize("name", ["half_of_rows", "half_of_columns"])
def test_a_split_policy_gives_each_vector_core_half_of_a_tile(rig, name):
    a, b, c = rig.operands(32, 32, 32)
    arguments = name, a, b, np.zeros(c.shape, "f4")
    if rig.chip == "ascend910b":
        assert [each[0] for each in rig.findings(*arguments)] == ["unsupported"]
    else:
        assert_array_equal(rig(*arguments), 2 * c)


@pytest.mark.parametrize(
    ("name", "kind", "says", "marks"),
    [
        ("awaited", "core-race", "reads bytes that cube core 0 writes", ["awaited", "awaited"]),
        ("nothing_to_await", "hang", "WaitIterateAll waits for no product", ["nothing_to_await"]),
        ("tiles_ahead", "missing-sync", "GetTensorC on MTE2 writes", ["tiles_ahead", "add"]),
        ("no_workspace", "matmul", "nowhere to keep its tiles", ["no_workspace"]),
        ("all_in_ub", "out-of-tensor", "share of C, 48 x 50, runs 6656 bytes past", ["all_in_ub"]),
        ("from_ub", "missing-sync", "IterateAll on MTE3 reads", ["from_ub", "from_ub"]),
    ],
)
def test_the_faulty_twins(rig, name, kind, says, marks):
    [found] = rig.findings(*arguments(rig, name)[0], singleCoreM=48, faulty=1)
    assert (found[0], found[2]) == (kind, marks)
    assert says in found[1]


def test_a_batch_broadcasts_the_shorter(rig):
    a, b, bias = rig.draw(4, 20, 40), rig.draw(2, 40, 36), rig.draw(4, 1, 36, dtype="f4")
    sizes = {"M": 20, "N": 36, "Ka": 40, "ALayoutInfoB": 4, "BLayoutInfoB": 2}
    found = rig("normal", a, b, np.zeros((4, 20, 36), "f4"), bias, **sizes)
    assert_array_equal(found, a.astype("f4") @ b.repeat(2, 0) + bias)


@pytest.mark.parametrize("groups", [3, 1])
@pytest.mark.parametrize(("name", "axes"), [("bsngd", "bs"), ("sbngd", "sb")])
def test_batches_of_heads(rig, name, axes, groups):
    """With one group in C, those of A are summed."""
    shape = (2, 20) if axes == "bs" else (20, 2)
    a, b = rig.draw(*shape, 3, 40), rig.draw(*(36 if size == 20 else 2 for size in shape), 3, 40)
    c = np.einsum(f"{axes}gd,{axes.replace('s', 't')}gd->{axes}gt", a.astype("f4"), b)
    sizes = {"M": 20, "N": 36, "Ka": 40}
    for side, names, values in (
        ("A", "BSNGD", (2, 20, 1, 3, 40)),
        ("B", "BSNGD", (2, 36, 1, 3, 40)),
        ("C", ("B", "S1", "N", "G", "S2"), (2, 20, 1, groups, 36)),
    ):
        sizes |= {f"{side}LayoutInfo{axis}": size for axis, size in zip(names, values, strict=True)}
    c = c if groups == 3 else c.sum(2)
    assert_array_equal(rig(name, a, b.T, np.zeros(c.shape, "f4"), transposes=(0, 1), **sizes), c)
