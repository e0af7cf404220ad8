"""Weights that are mapped from a file, as GPT-2's are, may start at any byte."""

import tracemalloc

import pytest
import torch

import ascops_optim.torch as ours


@pytest.mark.parametrize("name", ["AdamW", "Adam", "SGD", "RMSProp", "KerasMomentum", "CAME"])
def test_they_are_stepped_where_they_lie(name):
    aligned, grad = torch.randn(2, 500, 100)  # Too small for the core to recycle a copy.
    unaligned = torch.frombuffer(bytearray(aligned.nbytes + 3), dtype=aligned.dtype, offset=3)
    unaligned = unaligned.view(aligned.shape).copy_(aligned)
    peaks = []
    for parameter in (aligned, unaligned):
        parameter.grad = grad.clone()
        optimizer = getattr(ours, name)([parameter], lr=0.1)
        for _ in range(2):
            optimizer.step()
        tracemalloc.start()
        optimizer.step()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert torch.equal(aligned, unaligned)
    assert peaks[1] < peaks[0] + aligned.nbytes // 2
