import itertools

import numpy as np
import pytest
from ml_dtypes import bfloat16

import ascops
from ascops import FLOATS, TensorDesc
from ascops_norm import cast

op = ascops.get("Cast")


def assert_same_bits(actual, expected):
    """Apart from the payloads of NaNs."""
    with np.errstate(invalid="ignore"):
        nan = np.isnan(expected)
        np.testing.assert_array_equal(np.isnan(actual), nan)
    bits = f"u{expected.itemsize}"
    np.testing.assert_array_equal(actual.view(bits)[~nan], expected.view(bits)[~nan])


def converted(x, dtype):
    with np.errstate(all="ignore"):
        return x.astype(np.float32).astype(dtype)


def test_inference():
    assert op.infer_shape((2, -1)) == ((2, -1),)
    assert op.infer_shape((-2,)) == ((-2,),)
    for name, code, dtype in zip(
        ("float32", "float16", "bfloat16"), (0, 1, 27), FLOATS, strict=True
    ):
        assert op.infer_dtype("float16", dst_type=name) == (dtype,)
        assert op.infer_dtype("float32", dst_type=code) == (dtype,)


def test_the_target_is_required_and_a_float():
    x = np.ones(3, np.float32)
    with pytest.raises(ascops.ArgumentError, match=r"\[Cast\] the attribute dst_type is required"):
        op(x)
    with pytest.raises(ascops.DTypeError, match="dst_type is float64"):
        cast(x, np.float64)


@pytest.mark.parametrize("platform", ["host", "ascend910b", "ascend950"])
def test_a_huge_tensor_uses_every_core_and_keeps_its_size(platform):
    plan = op.tiling(TensorDesc((3, 1 << 31), "float32"), dst_type="float16", platform=platform)
    assert plan.cores == plan.platform.cores
    assert plan.launches[0].tiling["elements"] == 3 << 31


@pytest.mark.parametrize(("source", "target"), list(itertools.product(FLOATS[1:], FLOATS)), ids=str)
def test_every_16_bit_value(isa, source, target):
    x = np.arange(1 << 16, dtype=np.uint16).view(source)
    assert_same_bits(cast(x, target), converted(x, target))


@pytest.mark.parametrize("target", FLOATS, ids=str)
def test_floats_on_and_beside_every_tie(isa, target):
    ties = np.arange(1 << 20, dtype=np.uint32) << 12
    x = np.stack([ties - 1, ties, ties + 1], axis=1).view(np.float32)
    assert_same_bits(cast(x, target), converted(x, target))


def test_known_roundings(isa):
    x = np.array([65519, 65520, 1 + 2**-11, 1 + 3 * 2**-11], np.float32)
    assert cast(x, np.float16).tolist() == [65504, np.inf, 1, 1.001953125]
    x = np.array([1 + 2**-8, 1 + 3 * 2**-8], np.float32)
    assert cast(x, bfloat16).astype(float).tolist() == [1, 1.015625]


@pytest.mark.parametrize("shift", [0, 1, 8, 16])
def test_an_output_that_is_streamed_may_start_anywhere(isa, shift):
    size = ascops.platform("host").stream_bytes // 2 + 77
    x = np.arange(size, dtype=np.float32) % 2039
    memory = np.full(size + 64, -1, np.float16)
    cast(x, np.float16, out=memory[shift : shift + size])
    np.testing.assert_array_equal(memory[shift : shift + size], x)
    assert (memory == -1).sum() == 64


def test_scalars_and_empty_tensors():
    assert cast(np.array(1.5, np.float32), "float16").shape == ()
    assert cast(np.ones((3, 0), np.float32), "float16").shape == (3, 0)
