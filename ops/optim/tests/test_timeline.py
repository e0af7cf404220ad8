"""On a model of each chip, the updates copy while they compute."""

import dataclasses

import pytest

import ascops
from ascops_devkit.trace import Costs, trace


@pytest.mark.parametrize("chip", ["ascend910b", "ascend950"])
@pytest.mark.parametrize("name", ["InplaceApplyKerasMomentum", "InplaceApplyRMSProp"])
def test_copies_overlap_computing(name, chip):
    operator = ascops.get(name)
    inputs, attrs = operator.example()
    assert operator.tiling(*inputs, platform=chip, **attrs).cores == ascops.platform(chip).cores
    # Few cores give each a realistic share of a small input.
    platform = dataclasses.replace(ascops.platform(chip), cores=2)
    timeline = trace(operator, *inputs, platform=platform, **attrs)
    for costs in (Costs(), Costs(repeat_ns=8), Costs(copy_ns=500)):
        (launch,) = timeline.under(costs).launches
        assert launch.overlap > 0.8, f"at {costs}:\n{launch}"
