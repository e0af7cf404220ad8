"""On a model of the chip, cross entropy fills every core and copies while it computes."""

import dataclasses

import numpy as np
import pytest

import ascops
from ascops_devkit.trace import Costs, trace

OPERATOR = ascops.get("SparseSoftmaxCrossEntropyWithLogits")


def inputs(rows, cols):
    return np.zeros((rows, cols), np.float32), np.zeros(rows, np.int32)


def timeline(shape, **changes):
    # Few cores give each a realistic share of a small input.
    platform = dataclasses.replace(ascops.platform("ascend950"), cores=2, **changes)
    return trace(OPERATOR, *inputs(*shape), platform=platform)


every_shape = pytest.mark.parametrize("shape", [(64, 1000), (16, 32000), (4, 128_256)])


@every_shape
@pytest.mark.xfail(strict=True, reason="No copy runs beside the exponentials of a row in UB")
def test_copies_overlap_computing(shape):
    traced = timeline(shape)
    for costs in (Costs(), Costs(repeat_ns=8), Costs(copy_ns=500)):
        for launch in traced.under(costs).launches:
            assert launch.overlap > 0.8, f"at {costs}:\n{launch}"


@every_shape
def test_a_second_buffer_saves_time(shape):
    one, two = (
        sum(each.estimated_us for each in timeline(shape, buffers=n).launches) for n in (1, 2)
    )
    assert two < 0.95 * one


def test_a_small_batch_of_a_large_vocabulary_leaves_no_core_idle():
    plan = OPERATOR.tiling(*inputs(4, 128_256), platform="ascend950")
    # The launches between these only fold a few numbers for each row.
    assert [launch.cores for launch in plan.launches[::2]] == [64, 64, 64]
