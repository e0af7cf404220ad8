"""LpNormV2 and its gradient at the ends of the range of p."""

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference

norm, grad = ascops.get("LpNormV2"), ascops.get("LpNormV2Grad")
X = np.random.default_rng(0).standard_normal((40, 300), np.float32)
DY = np.ones(40, np.float32)


@pytest.mark.parametrize("p", [-64, 64])
def test_the_greatest_powers_are_accurate(p):
    x = 100 * (X + np.sign(X))
    assert_matches_reference(norm, x, p=p, axes=(1,))
    assert_matches_reference(grad, DY, x, p=p, axes=(1,))


@pytest.mark.parametrize("p", [-65.0, 65.0])
def test_greater_ones_are_refused(p):
    for operator, inputs in ((norm, [X]), (grad, [DY, X])):
        with pytest.raises(ascops.ArgumentError, match=f"from -64 to 64, or infinite: p is {p}"):
            operator(*inputs, p=p, axes=(1,))
