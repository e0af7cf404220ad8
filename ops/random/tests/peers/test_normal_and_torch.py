"""PyTorch has another stream, so what can agree is shapes, refusals and the distribution."""

import numpy as np
import pytest
import torch

from ascops import AscopsError
from ascops_random import normal


@pytest.mark.parametrize(("mean", "std"), [((2, 3), (1,)), ((4, 1), (5,)), ((), (0, 2))])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_shape_and_dtype(mean, std, dtype):
    mean, std = np.zeros(mean, dtype), np.ones(std, dtype)
    ours = normal(mean, std, seed=0)
    theirs = torch.normal(torch.from_numpy(mean), torch.from_numpy(std)).numpy()
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)


@pytest.mark.parametrize("std", [[-1.0], [np.nan], [1.0] * 6])
def test_both_refuse(std):
    mean, std = np.zeros((2, 3)), np.array(std)
    with pytest.raises(RuntimeError):
        torch.normal(torch.from_numpy(mean), torch.from_numpy(std))
    with pytest.raises(AscopsError):
        normal(mean, std, seed=0)


def test_two_sample_kolmogorov_smirnov():
    count = 1 << 18
    generator = torch.Generator().manual_seed(0)
    theirs = np.sort(torch.empty(count).normal_(2, 3, generator=generator).numpy())
    ours = np.sort(normal(2, 3, count, seed=0))
    distance = np.abs(np.searchsorted(theirs, ours) - np.arange(count)).max() / count
    assert distance < 2.1 * np.sqrt(2 / count)
