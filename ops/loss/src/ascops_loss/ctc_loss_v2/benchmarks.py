from functools import partial
from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.bench import Benchmark, torch_eager
from ascops_loss import ctc_loss
from ascops_loss._shared.benchmarks import labels, log_probabilities

# Steps, batch, classes and labels.
SIZES = [(400, 32, 64, 80)]
SWEEP_SIZES = [(50, 64, 37, 7), (150, 16, 5000, 20), (1500, 1, 29, 300)]


def name_of(steps: int, batch: int, classes: int, length: int) -> str:
    return f"{steps}x{batch}x{classes} float32, {length} labels"


def inputs_of(steps: int, batch: int, classes: int, length: int) -> tuple[Array, ...]:
    log_probs = log_probabilities((steps, batch, classes), np.float32)
    targets = labels((batch, length), 1, classes)
    return log_probs, targets, np.full(batch, steps), np.full(batch, length)


def torch_loss(torch: Any, *inputs: Any) -> Any:
    return torch.nn.functional.ctc_loss(*inputs)


def _benchmark(*size: int) -> Benchmark:
    return Benchmark(inputs_of(*size), ctc_loss, [torch_eager(torch_loss)])


CASES = {name_of(*size): partial(_benchmark, *size) for size in SIZES}
SWEEP = {name_of(*size): partial(_benchmark, *size) for size in SWEEP_SIZES}
