from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_autograd
from ascops_loss import ctc_loss_and_grad
from ascops_loss.ctc_loss_v2.benchmarks import (
    HEADLINE,
    NEW_LENGTHS,
    SHAPES,
    inputs_of,
    layer,
    new_lengths,
    torch_loss,
)

_ROUNDING = dict(zip(FLOATS, (0.0, 2.0**-10, 2.0**-7), strict=True))


def _agree(ours: Array, theirs: Array) -> bool:
    """At these lengths PyTorch's float32 gradient is off by up to 0.3% of its largest element."""
    tolerance = (5e-3 if ours.ndim else 1e-5) + _ROUNDING[ours.dtype]
    a, b = ours.astype(np.float32), theirs.astype(np.float32)
    return bool(np.abs(a - b).max() <= tolerance * np.abs(b).max())


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    """The forward pass and the gradient."""
    peers = [torch_autograd(torch_loss)]
    return Benchmark(inputs_of(shape, dtype), ctc_loss_and_grad, peers, agree=_agree)


def _new_lengths(shape: Shape, dtype: Any) -> Benchmark:
    return Benchmark(new_lengths(shape, dtype), ctc_loss_and_grad, agree=_agree)


def scaled(times: int) -> Benchmark:
    return _benchmark((200, times * 128, 256, 40), FLOATS[0])


CASES = cases(_benchmark, [HEADLINE], FLOATS[:1])
SWEEP = cases(_benchmark, [HEADLINE], FLOATS[1:]) | cases(_benchmark, SHAPES)
SWEEP |= small_calls(_new_lengths, NEW_LENGTHS, layer, peer=torch_autograd, note="lengths")
