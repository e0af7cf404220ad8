import dataclasses

import numpy as np
import pytest

import ascops
from ascops import FLOATS, TensorDesc
from ascops_devkit.testing import assert_matches_reference
from ascops_optim import rms_prop_step

op = ascops.get("InplaceApplyRMSProp")
CHIPS = ["ascend910b", "ascend950"]


def arrays(shape, dtype="float32"):
    rng = np.random.default_rng(0)
    return [rng.uniform(0.1, 2, shape).astype(dtype) for _ in range(4)]


def described(size, dtype="float32", scalars=("float32",) * 4):
    x = TensorDesc((size,), dtype)
    return x, x, x, *(TensorDesc((1,), each) for each in scalars), x


def test_inference_merges_what_is_known():
    scalars = [(1,), (), (-1,), (-2,)]
    assert op.infer_shape((-1, 4), (3, -1), (-2,), *scalars, (-1, -1)) == ((3, 4),) * 3
    assert op.infer_shape(*[(-2,)] * 8) == ((-2,),) * 3
    assert op.infer_dtype(*["float16"] * 4, *["float32"] * 3, "float16") == (np.float16,) * 3


def test_inference_refuses_mismatches():
    with pytest.raises(ascops.ShapeError, match=r"grad must have the shape of var: grad is \(5,\)"):
        op.infer_shape((4,), (4,), (4,), *[(1,)] * 4, (5,))
    with pytest.raises(ascops.ShapeError, match="rho must hold one element"):
        op.infer_shape((4,), (4,), (4,), (1,), (2,), (1,), (1,), (4,))
    with pytest.raises(ascops.DTypeError, match="lr must be float32 or the dtype of var"):
        op.infer_dtype(*["float16"] * 3, "bfloat16", *["float16"] * 4)


@pytest.mark.parametrize("chip", CHIPS)
def test_tiling_fills_a_chip_and_passes_32_bits(chip):
    plan = op.tiling(*described(3 << 31), platform=chip)
    (launch,) = plan.launches
    assert plan.cores == ascops.platform(chip).cores
    assert (launch.tiling["elements"], launch.tiling["buffers"]) == (3 << 31, 2)
    assert plan.workspace_bytes == 0


def test_tiling_marks_the_narrow_scalars():
    plan = op.tiling(*described(8, "float16", ("float16", "float32", "float32", "float16")))
    assert plan.launches[0].tiling["narrow"] == 0b1001


def test_tiling_reports_a_ub_that_is_too_small():
    tiny = dataclasses.replace(ascops.platform("ascend910b"), ub_bytes=1024)
    with pytest.raises(ascops.TilingError, match=r"needs 5120 bytes of UB.* has 1024 available"):
        op.tiling(*described(4096), platform=tiny)


def test_epsilon_is_inside_the_root():
    var, ms, mom = np.zeros((3, 1), np.float32)
    rms_prop_step(var, np.ones(1, np.float32), ms, mom, lr=1, rho=0.9, epsilon=1)
    assert var[0] == pytest.approx(-0.95346, abs=1e-5)


def test_three_steps_of_tensorflow(isa):
    """The values are those of ResourceApplyRMSProp in TensorFlow 2.22."""
    var, ms, mom, grad = np.float32(
        [[1, -2, 0.5, 0], [1, 0, 1e-6, 2], [0, 0.1, -0.2, 0.05], [0.3, -1.5, 1e-3, 4]]
    )
    for _ in range(3):
        rms_prop_step(var, grad, ms, mom, lr=0.1, rho=0.9, momentum=0.8, epsilon=1e-3)
    expected = [
        [0.8293848, -0.8209098, 0.87383795, -1.1264929],
        [0.75338995, 0.6097501, 1e-06, 5.794001],
        [0.08104078, -0.52599317, -0.09468791, 0.4787989],
    ]
    np.testing.assert_allclose([var, ms, mom], expected, rtol=1e-6)


@pytest.mark.parametrize("epsilon", [0.0, -1.0, float("nan")])
def test_epsilon_has_a_floor(epsilon):
    var, ms, mom, grad = np.float32([[1], [0], [0], [0]])
    op(var, ms, mom, 1.0, 0.9, 0.0, epsilon, grad)
    assert var[0] == 1


def test_a_small_epsilon_survives_float16():
    var, ms, mom, grad = np.float16([[0], [0], [0], [2**-10]])
    rms_prop_step(var, grad, ms, mom, lr=1, rho=1, epsilon=1e-8)
    assert var[0] == np.float16(-(2**-10) / 1e-4)


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
@pytest.mark.parametrize("narrow", [0b1111, 0b0101, 0b1010])
def test_scalars_may_have_the_dtype_of_the_state(isa, dtype, narrow):
    *state, grad = arrays(4099, dtype)
    values = enumerate((0.3, 0.9, 0.7, 0.01))
    scalars = [np.array([value], dtype if narrow >> i & 1 else "float32") for i, value in values]
    assert_matches_reference(op, *state, *scalars, grad)


def test_outputs_are_the_inputs_and_use_locking_changes_nothing():
    plain, locked = arrays(33), arrays(33)
    outputs = op(*plain[:3], 0.1, 0.9, 0.9, 1e-7, plain[3])
    op(*locked[:3], 0.1, 0.9, 0.9, 1e-7, locked[3], use_locking=True)
    assert all(a is b for a, b in zip(outputs, plain[:3], strict=True))
    np.testing.assert_array_equal(plain, locked)


def test_a_new_rate_takes_effect_under_a_cached_plan():
    var, ms, mom, grad = np.float32([[0], [1], [0], [1]])
    for lr in (1.0, 0.25):
        rms_prop_step(var, grad, ms, mom, lr=lr, rho=1.0, epsilon=0.0)
    assert var[0] == -1.25
