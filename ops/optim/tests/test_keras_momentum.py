import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_optim import keras_momentum_step

op = ascops.get("InplaceApplyKerasMomentum")


def test_each_dtype_is_inferred_from_its_own_input():
    dtypes = ("float16", "float32", "float32", "bfloat16", "float32")
    assert op.infer_dtype(*dtypes) == (np.float16, np.float32)
    var, accum, lr, grad, momentum = (np.zeros(1, dtype) for dtype in dtypes)
    with pytest.raises(ascops.DTypeError, match="accum must have the dtype of var"):
        op(var, accum, lr, grad, momentum)


def test_inference_takes_unknown_shapes():
    assert op.infer_shape((-1, 4), (2, -1), (1,), (-2,), ()) == ((2, 4), (2, 4))
    assert op.infer_shape(*[(-2,)] * 5) == ((-2,), (-2,))
    assert op.infer_shape(*[()] * 5) == ((), ())
    with pytest.raises(ascops.ShapeError, match="accum must have the shape of var"):
        op.infer_shape((4,), (4, 1), (), (4,), ())


def test_scalars_must_be_float32():
    with pytest.raises(ascops.DTypeError, match="lr must be float32: lr is float16"):
        op.infer_dtype(*["float16"] * 4, "float32")


@pytest.mark.parametrize("name", ["host", "ascend910b", "ascend950"])
@pytest.mark.parametrize(("size", "busy"), [(0, 0), (1, 1), (1 << 32, None)])
def test_tiling_uses_the_cores_that_the_size_is_worth(name, size, busy):
    x = TensorDesc((size,), "bfloat16")
    plan = op.tiling(x, x, 0.1, x, 0.9, platform=name)
    assert plan.cores == (ascops.platform(name).cores if busy is None else busy)


@pytest.mark.parametrize(
    ("nesterov", "expected"),
    [
        (False, [0.8428, -1.0188, 0.10907596, -1.9984001]),
        (True, [0.78424, -0.76504004, 0.18696073, -2.7987201]),
    ],
)
def test_three_steps_of_tensorflow(isa, nesterov, expected):
    """The values are those of ResourceApplyKerasMomentum in TensorFlow 2.22."""
    var, accum, grad = np.float32([[1, -2, 0.5, 0], [0, 0.1, -0.2, 0.05], [0.3, -1.5, 1e-3, 4]])
    for _ in range(3):
        keras_momentum_step(var, grad, accum, lr=0.1, momentum=0.8, nesterov=nesterov)
    np.testing.assert_allclose(var, expected, rtol=1e-6)
    np.testing.assert_allclose(accum, [-0.0732, 0.41720003, -0.10264401, -0.9504], rtol=1e-6)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("shape", [(), (31,), (32,), (33,), (3, 4099)])
@pytest.mark.parametrize("nesterov", [False, True])
def test_kernel(dtype, shape, nesterov):
    rng = np.random.default_rng(0)
    var, accum, grad = (np.array(rng.normal(size=shape), dtype) for _ in range(3))
    assert_matches_reference(op, var, accum, 0.1, grad, 0.9, use_nesterov=nesterov)


def test_ties_go_to_even_and_overflow_to_infinity(isa):
    var, accum = np.float16([1, 1, 65504]), np.float16([2**-11, 3 * 2**-11, 16])
    keras_momentum_step(var, np.zeros_like(var), accum, lr=0, momentum=1)
    assert var.tolist() == [1, 1 + 2**-9, np.inf]


def test_var_follows_accum_before_it_is_rounded():
    var, accum, grad = np.float16([[-1], [1], [-(2**-12)]])
    keras_momentum_step(var, grad, accum, lr=1, momentum=1)
    assert (var[0], accum[0]) == (2**-12, 1)


def test_a_complex_accum_leaves_var_untouched():
    var = np.ones(4, np.float32)
    with pytest.raises(ascops.DTypeError, match="accum is complex64"):
        keras_momentum_step(var, var.copy(), np.ones(4, np.complex64), lr=0.1, momentum=0.9)
    assert (var == 1).all()


@pytest.mark.large
def test_more_than_2_to_the_31_elements():
    var, accum, grad = (np.zeros((1 << 31) + 77, np.float16) for _ in range(3))
    grad[-1] = 2
    keras_momentum_step(var, grad, accum, lr=0.5, momentum=0.9)
    assert var[-1] == -1
    assert np.count_nonzero(var.view(np.uint16) << 1) == 1
