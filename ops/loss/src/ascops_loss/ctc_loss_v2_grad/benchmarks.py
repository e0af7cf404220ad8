from functools import partial

import numpy as np

from ascops import Array
from ascops_devkit.bench import Benchmark
from ascops_loss import ctc_loss_and_grad
from ascops_loss._shared.benchmarks import with_autograd
from ascops_loss.ctc_loss_v2.benchmarks import SIZES, SWEEP_SIZES, inputs_of, name_of, torch_loss


def _agree(ours: Array, theirs: Array) -> bool:
    """At these lengths PyTorch's float32 gradient is off by up to 0.3% of its largest element."""
    tolerance = 5e-3 if ours.ndim else 1e-5
    return bool(np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max())


def _benchmark(*size: int) -> Benchmark:
    """The forward pass and the gradient."""
    return Benchmark(inputs_of(*size), ctc_loss_and_grad, [with_autograd(torch_loss)], agree=_agree)


CASES = {name_of(*size): partial(_benchmark, *size) for size in SIZES}
SWEEP = {name_of(*size): partial(_benchmark, *size) for size in SWEEP_SIZES}
