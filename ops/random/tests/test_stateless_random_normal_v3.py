import itertools

import numpy as np
import pytest

import ascops
from ascops import FLOATS, DTypeError, ShapeError, TilingError

V2, V3 = ascops.get("StatelessRandomNormalV2"), ascops.get("StatelessRandomNormalV3")
STATE = (42, [0, 0])
MODES = list(itertools.product((False, True), repeat=2))


def operand(is_tensor, shape, seed):
    return np.random.default_rng(seed).uniform(-3, 3, shape if is_tensor else 1).astype("float32")


def test_inference_needs_no_data():
    assert V3.infer_shape([2, 3], (1,), (2,), (-2,), (-1, 3)) == ((2, 3),)
    assert V3.infer_shape((2,), (1,), (2,), (), ()) == ((-1, -1),)
    dtypes = ("int64", "uint64", "uint64", "float32", "float32")
    assert V3.infer_dtype(*dtypes, dtype="bfloat16") == (np.dtype("bfloat16"),)


@pytest.mark.parametrize("platform", ["host", "ascend950"])
@pytest.mark.parametrize("mode", MODES)
def test_the_mode_is_two_flags_of_the_tiling(platform, mode):
    operands = [operand(each, (512, 1024), 0) for each in mode]
    tiling = V3.tiling([512, 1024], *STATE, *operands, platform=platform).launches[0].tiling
    assert (tiling["mean_is_tensor"], tiling["stdev_is_tensor"]) == mode


@pytest.mark.parametrize("name", ["mean", "stdev"])
@pytest.mark.parametrize(("shape", "count"), [([2, 3], 3), ([2, 3], 0), ([0], 3), ([], 2)])
def test_tiling_does_not_broadcast(name, shape, count):
    operands = {"mean": 0.0, "stdev": 1.0, name: np.ones(count, np.float32)}
    sizes = rf"{name} \({count},\) holds {count}, y .* holds {int(np.prod(shape))}"
    with pytest.raises(TilingError, match=rf"\[StatelessRandomNormalV3\].*{sizes}"):
        V3.tiling(shape, *STATE, *operands.values())


def test_operands_are_float32_and_the_key_is_one_element():
    with pytest.raises(DTypeError, match=r"mean.astype\('float32'\)"):
        V3([2], *STATE, np.zeros(2), 1.0)
    with pytest.raises(ShapeError, match="key must hold one element"):
        V3([2], [1, 2], [0, 0], 0.0, 1.0)


def test_a_chip_without_simt_is_refused():
    with pytest.raises(TilingError, match="needs SIMT"):
        V3.tiling([2], *STATE, 0.0, 1.0, platform="ascend910b")


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        ("float16", [-0.211669921875, 1.181640625, 0.033203125, -1.69921875]),
        ("bfloat16", [-0.2109375, 1.1875, 0.033203125, -1.71875]),
    ],
)
def test_known_answers(isa, dtype, expected):
    assert V3([4], *STATE, 0.3, 1.7, dtype=dtype)[0].tolist() == expected


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("mode", MODES)
def test_every_term_is_rounded_to_the_output_dtype(isa, dtype, mode):
    mean, stdev = (operand(each, (5, 4099), seed) for seed, each in enumerate(mode))
    (z,) = V2([5, 4099], *STATE, 1, dtype=dtype)
    (y,) = V3([5, 4099], *STATE, mean, stdev, dtype=dtype)
    assert y.tobytes() == (z * stdev.astype(dtype) + mean.astype(dtype)).tobytes()


def test_float16_overflows_to_infinity():
    (y,) = V3([4], *STATE, 0.0, 60_000.0, dtype="float16")
    assert np.isfinite(y[:3]).all()
    assert y[3] == -np.inf


def test_only_the_count_of_an_operand_matters():
    mean = np.arange(6, dtype=np.float32).reshape(3, 2)
    assert V3([2, 3], *STATE, mean, 0.0)[0].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_y_may_be_mean():
    mean = operand(True, 9001, 0)
    (expected,) = V3([9001], *STATE, mean, 2.0)
    V3([9001], *STATE, mean, 2.0, out=mean)
    np.testing.assert_array_equal(mean, expected)
