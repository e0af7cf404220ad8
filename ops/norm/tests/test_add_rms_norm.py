import numpy as np
import pytest

import ascops
from ascops import FLOATS
from ascops_devkit.testing import assert_matches_reference
from ascops_norm import add_rms_norm, rms_norm

op = ascops.get("AddRmsNorm")
SHAPES = {"short_rows": (50, 100), "whole_rows": (9, 4099), "split_rows": (2, 70_001)}


def operands(shape, dtype):
    x1, x2, weights = np.random.default_rng(shape).standard_normal((3, *shape)).astype(dtype)
    return x1, x2, weights[0]


def test_inference():
    assert op.infer_shape((-1, 3, 8), (2, -1, 8), (-1,)) == ((2, 3, 8), (2, 3, 1), (2, 3, 8))
    assert op.infer_dtype(*["float16"] * 3) == (np.float16, np.float32, np.float16)
    with pytest.raises(ascops.ShapeError, match=r"x2 is \(1, 8\), x1 is \(2, 8\)"):
        op.infer_shape((2, 8), (1, 8), (8,))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_gamma_is_as_for_rms_norm(shape):
    x1, x2, gamma = operands(shape, np.float16)
    assert_matches_reference(op, x1, x2, gamma.astype(np.float32) / 3)
    other = gamma.astype("bfloat16")
    y, _ = add_rms_norm(x1, x2, other)
    np.testing.assert_array_equal(y, op(x1, x2, other.astype(np.float32))[0])
    with pytest.raises(ascops.DTypeError, match="gamma is bfloat16, x1 is float16"):
        op(x1, x2, other)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(("variant", "shape"), SHAPES.items())
def test_the_sum_is_normalised_before_it_is_rounded(isa, dtype, variant, shape):
    x1, x2, gamma = operands(shape, dtype)
    assert op.tiling(x1, x2, gamma).variant == variant
    assert_matches_reference(op, x1, x2, gamma)
    total = x1.astype(np.float32) + x2.astype(np.float32)
    y, x = add_rms_norm(x1, x2, gamma)
    np.testing.assert_array_equal(x, total.astype(dtype))
    np.testing.assert_array_equal(y, rms_norm(total, gamma.astype(np.float32)).astype(dtype))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("size", [1, 1e30])
def test_the_outputs_may_overwrite_the_inputs(shape, size):
    x1, x2, gamma = operands(shape, np.float32)
    x1, x2 = x1 * np.float32(size), x2 * np.float32(size)
    assert_matches_reference(op, x1, x2, gamma)
    y, x = add_rms_norm(x1, x2, gamma)
    op(x1, x2, gamma, out=(x2, None, x1))
    np.testing.assert_array_equal(x1, x)
    np.testing.assert_array_equal(x2, y)
