import dataclasses

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference
from ascops_optim import adamw_step, fused_adamw_step

FUSED = ascops.get("FusedAdamw")


def arrays(*values, size=3):
    return [np.full(size, value, np.float32) for value in values]


def one_at_a_time(param, grad, m, v, steps, **options):
    adamw_step(param, grad, m, v, step=steps, **options)


def as_lists(*tensors, **options):
    fused_adamw_step(*([each] for each in tensors), **options)


@pytest.mark.parametrize("step", [one_at_a_time, as_lists])
def test_one_minus_beta_is_not_taken_in_float32(step):
    param, grad, m, v = arrays(0, 1, 0, 0)
    step(param, grad, m, v, steps=1, lr=1.0, betas=(0.9, 0.99999), eps=0.0)
    assert v.tolist() == pytest.approx([1e-5] * 3, rel=1e-7)
    assert param.tolist() == pytest.approx([-1] * 3, rel=1e-6)


@pytest.mark.parametrize(
    ("step", "options", "expected"),
    [(one_at_a_time, {}, 2.02), (as_lists, {}, 2.02), (as_lists, {"decoupled": False}, 1.9)],
)
def test_which_decay(step, options, expected):
    param, *rest = arrays(2, -0.5, 0, 0)
    step(param, *rest, steps=1, lr=0.1, weight_decay=0.4, **options)
    assert param.tolist() == pytest.approx([expected] * 3, rel=1e-6)


@pytest.mark.parametrize("steps", [1, 2, 3, 1000, 99_999, 1 << 40])
def test_the_bias_correction_keeps_its_bits(steps):
    param, grad, m, v = arrays(0, 1, 0, 0)
    as_lists(param, grad, m, v, steps=steps, lr=1.0, betas=(0.0, 0.99999), eps=0.0)
    assert param[0] == pytest.approx(-np.sqrt((1 - 0.99999**steps) / 1e-5), rel=1e-6)


def lists_of(sizes):
    rng = np.random.default_rng(0)
    return [[rng.uniform(0.5, 1.5, size).astype("f4") for size in sizes] for _ in range(4)]


@pytest.mark.parametrize("cores", [1, 2, 7])
def test_a_list_gives_the_bits_of_its_members_however_cores_share_it(cores):
    sizes, steps = (1, 0, 5000, 63, 64, 0, 65, 3), [3, 1, 4, 1, 5, 9, 2, 6]
    together, apart = lists_of(sizes), lists_of(sizes)
    host = dataclasses.replace(ascops.platform("host"), cores=cores, core_bytes=1)
    with ascops.using(platform=host):
        plan = FUSED.tiling(*together, None, [np.array(step) for step in steps])
        fused_adamw_step(*together, steps=steps)
    assert [launch.cores for launch in plan.launches] == [cores]
    for *tensors, step in zip(*apart, steps, strict=True):
        adamw_step(*tensors, step=step)
    for ours, expected in zip(together, apart, strict=True):
        np.testing.assert_array_equal(np.concatenate(ours), np.concatenate(expected))


@pytest.mark.parametrize("platform", ["ascend910b", "ascend950"])
def test_a_chips_cores_share_a_list_under_the_checker(platform):
    sizes = (70_001, *range(40))
    counts = [np.array(1 + size) for size in sizes]
    with ascops.using("checked", platform):
        assert FUSED.tiling(*lists_of(sizes), None, counts).cores > 8
        assert_matches_reference(FUSED, *lists_of(sizes), None, counts, weight_decay=0.1)


@pytest.mark.parametrize(
    ("count", "keywords", "message"),
    [
        ([0.0], {}, "state_steps must count whole steps, from 1: it holds 0.0"),
        ([1.5], {}, "it holds 1.5"),
        ([np.nan], {}, "it holds nan"),
        ([1, 2], {}, r"state_steps\[0\] must hold one element"),
        ([1], {"amsgrad": True}, "amsgrad needs max_exp_avg_sqs"),
    ],
)
def test_refusals_write_nothing(count, keywords, message):
    lists = lists_of([3])
    with pytest.raises(ascops.AscopsError, match=rf"\[FusedAdamw\] .*{message}"):
        FUSED(*lists, None, [np.array(count, np.float32)], **keywords)
    np.testing.assert_array_equal(lists, lists_of([3]))


@pytest.mark.parametrize("step", [one_at_a_time, as_lists])
@pytest.mark.parametrize("options", [{"betas": (0.9, 1)}, {"steps": 0}, {"lr": -1}], ids=str)
def test_the_functions_refuse_what_would_ruin_a_parameter(step, options):
    with pytest.raises(ascops.ArgumentError, match="must be"):
        step(*arrays(1, 1, 0, 0), **{"steps": 1} | options)
