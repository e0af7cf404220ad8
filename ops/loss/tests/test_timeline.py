"""On a model of the chip, cross entropy fills every core and copies while it computes."""

import dataclasses

import numpy as np
import pytest

import ascops
from ascops_devkit.trace import Costs, trace

OPERATOR = ascops.get("SparseSoftmaxCrossEntropyWithLogits")


def inputs(rows, cols):
    return np.zeros((rows, cols), np.float32), np.zeros(rows, np.int32)


@pytest.mark.parametrize("shape", [(64, 1000), (16, 32000), (4, 128_256)])
def test_copies_overlap_computing(shape):
    # Few cores give each a realistic share of a small input.
    platform = dataclasses.replace(ascops.platform("ascend950"), cores=2)
    timeline = trace(OPERATOR, *inputs(*shape), platform=platform)
    for costs in (Costs(), Costs(repeat_ns=8), Costs(copy_ns=500)):
        for launch in timeline.under(costs).launches:
            assert launch.overlap > 0.8, f"at {costs}:\n{launch}"


def test_a_small_batch_of_a_large_vocabulary_leaves_no_core_idle():
    plan = OPERATOR.tiling(*inputs(4, 128_256), platform="ascend950")
    assert [launch.cores for launch in plan.launches] == [64, 64]
