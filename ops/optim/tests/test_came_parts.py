import itertools

import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_optim import came_part1, came_part2, came_part3, came_part4

PART1, PART2, PART3, PART4 = (ascops.get(f"ApplyCamePart{i}") for i in range(1, 5))
PLATFORMS = ["host", "ascend910b", "ascend950"]
ANY = (-2,)


def uniform(*shapes, dtype="float32"):
    rng = np.random.default_rng(0)
    return [rng.uniform(0.5, 2, shape).astype(dtype) for shape in shapes]


def plans(shape, dtype, platform):
    matrix, u = TensorDesc(shape, dtype), TensorDesc(shape, "float32")
    sums = [*(TensorDesc((size,), "float32") for size in shape), 1.0]
    averages = [TensorDesc((size,), dtype) for size in shape]
    return [
        PART1.tiling(matrix, 0.0, platform=platform),
        PART2.tiling(matrix, *sums, *averages, 0.9, platform=platform),
        PART3.tiling(u, matrix, 0.0, 0.9, 1.0, 1.0, platform=platform),
        PART4.tiling(matrix, matrix, *averages, 0.0, 0.1, 0.9, *sums, platform=platform),
    ]


@pytest.mark.parametrize(
    ("grad", "expected"),
    [
        ((3, 5), ((3,), (5,), ())),
        ((2, -1, 3, -1), ((2, -1, 3), (2, -1, -1), (2, -1))),
        (ANY, (ANY, ANY, ANY)),
    ],
)
def test_part1_infers_batches(grad, expected):
    assert PART1.infer_shape(grad, ()) == expected


def test_a_known_size_wins():
    assert PART2.infer_shape(ANY, (3,), (-1,), (), ANY, (5,), ()) == ((3,), (5,), (3, 5), (1,))
    assert PART3.infer_shape((3, -1), (-1, 5), *[()] * 4) == ((3, 5), (3,), (5,), (1,))
    shapes = (ANY, (-1, 5), (-1,), ANY, (), (), (), (3,), ANY, ())
    assert PART4.infer_shape(*shapes) == ((3, 5), (3,), (5,))


def test_dtypes():
    f32, f16 = FLOATS[:2]
    assert PART1.infer_dtype(f16, f32) == (f32, f32, f32)
    assert PART2.infer_dtype(f16, f32, f32, f32, f16, f16, f32) == (f16, f16, f32, f32)
    assert PART3.infer_dtype(f32, f16, *[f32] * 4) == (f16, f32, f32, f32)
    assert PART4.infer_dtype(*[f16] * 4, *[f32] * 6) == (f16, f16, f16)


@pytest.mark.parametrize(
    ("op", "shapes", "message"),
    [
        (PART1, [(5,), ()], r"grad must have rank 2 or more: grad is \(5,\)"),
        (PART1, [(3, 5), (2,)], "eps must hold one element"),
        (PART2, [(1, 3, 5), (3,), (5,), (), (3,), (5,), ()], "grad must have rank 2"),
        (PART2, [(3, 5), (3,), (5,), (), (5,), (3,), ()], r"each row of grad: r is \(5,\)"),
        (PART2, [ANY, (3,), (5,), (), (3,), (4,), ()], r"each column of grad: c is \(4,\)"),
        (PART3, [(3, 5), (5, 3), *[()] * 4], "m must have the shape of u"),
        (PART3, [(3, 5), (3, 5), *[()] * 4, (3,)], "global_shape must hold two sizes"),
        (PART4, [(3, 5), (3, 5), (3,), (5,), (), (), (), (3, 1), (5,), ()], "sum_u_r must be a"),
    ],
)
def test_inference_refuses(op, shapes, message):
    with pytest.raises(ascops.ShapeError, match=rf"\[{op.name}\] .*{message}"):
        op.infer_shape(*shapes)


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("shape", [(4096, 4096), (1 << 22, 3), (2, 1 << 23), (70_000, 40_000)])
def test_every_core_works_and_the_workspace_is_small(platform, shape):
    for dtype in FLOATS[:2]:
        for plan in plans(shape, dtype, platform):
            assert plan.cores == ascops.platform(platform).cores
            assert sum(plan.scratch_bytes.values()) <= 4 * (
                shape[0] * shape[1] / 16 + 2 * sum(shape)
            )


@pytest.mark.parametrize("platform", PLATFORMS)
def test_small_matrices_are_taken_whole(platform):
    plan = PART1.tiling(TensorDesc((8192, 24, 40), "float16"), 0.0, platform=platform)
    assert (plan.variant, len(plan.launches), len(plan.scratch)) == ("whole_matrices", 1, 0)
    assert plan.cores == ascops.platform(platform).cores


def test_part1_reads_grad_in_one_launch():
    launches = plans((4096, 4096), "bfloat16", "ascend950")[0].launches
    assert ["grad" in launch.args for launch in launches] == [True, False, False]


def test_a_gap_beyond_32_bits_is_never_copied_over():
    (launch, *_) = plans((64, (1 << 31) + 64), "float16", "ascend910b")[0].launches
    assert launch.tiling["tile_rows"] == 1


def test_part1_adds_eps_to_every_element(isa):
    rows, cols, total = came_part1(np.float16([[[1, 2, 3], [0, 0, 300]]]), eps=0.5)
    assert (rows.tolist(), cols.tolist()) == ([[15.5, 90001.5]], [[2, 5, 90010]])
    assert total.tolist() == [90017]


@pytest.mark.parametrize("shape", [(1 << 21, 2), (2, 1 << 21)])
def test_long_sums_of_equal_terms_stay_accurate(shape):
    assert_matches_reference(PART1, np.full(shape, 1.1, np.float32), 0.0)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("shape", [(1, 1), (33, 31), (33, 33), (5003, 10), (70, 4099), (3, 20_000)])
def test_kernels(isa, dtype, shape):
    grad, m, r, c = uniform(shape, shape, *shape, dtype=dtype)
    sums = came_part1(grad)
    assert_matches_reference(PART1, grad, 1e-3)
    assert_matches_reference(PART2, grad, *sums, r, c, 0.9)
    u = grad.astype(np.float32)
    assert_matches_reference(PART3, u, m, 1e-3, 0.9, 1.0, sums[2], use_first_moment=True)
    assert_matches_reference(PART4, grad, m, r, c, 0.1, 0.01, 0.9, *sums)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("shape", [(9001, 3, 3), (700, 1, 1), (5, 13, 7), (3, 4100, 32)])
def test_part1_packs_short_rows(isa, dtype, shape):
    (grad,) = uniform(shape, dtype=dtype)
    assert PART1.tiling(grad, 0.5).variant == "packed_rows"
    assert_matches_reference(PART1, grad, 0.5)


def test_a_nan_stays_in_its_own_packed_row_column_and_matrix():
    grad = np.ones((100, 3, 5), np.float32)
    grad[41, 2, 1] = np.nan
    places = [np.argwhere(np.isnan(sums)).tolist() for sums in came_part1(grad)]
    assert places == [[[41, 2]], [[41, 1]], [[41]]]


def test_part2_uses_r_and_c_as_they_are_stored():
    grad, r, c = np.ones((1, 1), FLOATS[2]), np.ones(1, FLOATS[2]), np.ones(1, FLOATS[2])
    nearly_one = np.float32([1 + 2**-9])
    u, _ = came_part2(grad, nearly_one, nearly_one, 1.0, r, c, beta2=0.0)
    assert (r[0], c[0], u[0, 0]) == (1, 1, 1)


def test_a_zero_gradient_gives_a_zero_update():
    grad, r, c = (np.zeros(shape, np.float32) for shape in ((3, 5), 3, 5))
    u, sum_square_u = came_part2(grad, *came_part1(grad), r, c)
    assert not u.any()
    assert sum_square_u == 0


@pytest.mark.parametrize(
    ("sum_square_u", "threshold", "global_shape", "divisor"),
    [
        (16.0, 1.0, None, 4),
        (16.0, 1.0, [4, 2], 2),
        (2.0, 1.0, None, 1),
        (float("nan"), 1.0, None, 1),
        (16.0, 0.0, None, 1),
        (16.0, 1.0, [-2, -2], 1),
    ],
)
def test_part3_clips_by_the_mean_square(sum_square_u, threshold, global_shape, divisor):
    u, m = np.ones((2, 2), np.float32), np.zeros((2, 2), np.float32)
    PART3(u, m, 0.0, 0.0, threshold, sum_square_u, global_shape, use_first_moment=True)
    assert (m == 1 / divisor).all()


def test_part3_keeps_m_by_default():
    u, m = uniform((5, 7), (5, 7))
    before = m.copy()
    kept = PART3(u, m, 0.0, 0.9, 1.0, 1.0)
    np.testing.assert_array_equal(m, before)
    stored = PART3(u, m, 0.0, 0.9, 1.0, 1.0, use_first_moment=True)
    assert (m != before).all()
    for a, b in zip(kept[1:], stored[1:], strict=True):
        np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (0, 0), (0, 3, 4), (2, 0, 3)])
def test_an_empty_sum_is_zero(shape):
    out = [np.ones(each, np.float32) for each in PART1.infer_shape(shape, ())]
    PART1(np.zeros(shape, np.float32), 1.0, out=out)
    assert not any(each.any() for each in out)


def test_an_empty_matrix_leaves_its_averages_alone():
    grad, r, c = (np.ones(shape, np.float32) for shape in ((0, 4), 0, 4))
    u, sum_square_u = came_part2(grad, *came_part1(grad), r, c)
    came_part4(grad, u, *came_part3(u, sum_square_u, grad.copy()), r, c, lr=0.1)
    assert (u.shape, sum_square_u.tolist(), c.tolist()) == ((0, 4), [0], [1] * 4)


def test_shards_of_rows_add_up_to_the_whole():
    grad, r, c = uniform((10, 6), 10, 6)
    rows, cols, total = came_part1(grad)
    whole_r, whole_c = r.copy(), c.copy()
    u, _ = came_part2(grad, rows, cols, total, whole_r, whole_c, beta2=0.5)
    shared = {"beta2": 0.5, "sum_r": r.sum(), "global_shape": grad.shape}
    for shard in itertools.starmap(slice, itertools.pairwise((0, 3, 3, 10))):
        own_c = c.copy()
        part, _ = came_part2(grad[shard], rows[shard], cols, total, r[shard], own_c, **shared)
        np.testing.assert_allclose(part, u[shard], rtol=1e-6)
        np.testing.assert_array_equal(own_c, whole_c)
    np.testing.assert_array_equal(r, whole_r)


def test_a_shard_of_no_rows_is_clean_on_a_chip():
    grad, r, c = uniform((0, 6), 0, 6)
    with ascops.using(backend="checked", platform="ascend950"):
        came_part2(grad, r.copy(), c * 4, 1.0, r, c, beta2=0.0, sum_r=1.0, global_shape=(2, 6))
    np.testing.assert_array_equal(c, 2 * uniform((0, 6), 0, 6)[2])


def test_a_shard_cannot_exceed_its_matrix():
    grad, r, c = uniform((3, 5), 3, 5)
    with pytest.raises(ascops.ArgumentError, match=r"global_shape is \(3, 0\), the shard is"):
        came_part2(grad, *came_part1(grad), r, c, global_shape=(3, 0))
