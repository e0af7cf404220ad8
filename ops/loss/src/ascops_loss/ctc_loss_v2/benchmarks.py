from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, torch_eager
from ascops_loss import ctc_loss
from ascops_loss._shared.benchmarks import labels, log_probabilities

# Steps, batch, classes and labels.
HEADLINE = (400, 32, 64, 80)
SHAPES = [(26, 1, 37, 5), (50, 64, 37, 7), (150, 16, 5000, 20), (1500, 1, 29, 300)]


def inputs_of(shape: Shape, dtype: Any) -> tuple[Array, ...]:
    steps, batch, classes, length = shape
    log_probs = log_probabilities((steps, batch, classes), dtype)
    targets = labels((batch, length), 1, classes)
    return log_probs, targets, np.full(batch, steps), np.full(batch, length)


def torch_loss(torch: Any, log_probs: Any, *inputs: Any) -> Any:
    """On CPUs, PyTorch has no CTC in 16 bits."""
    if log_probs.dtype == torch.float32:
        return torch.nn.functional.ctc_loss(log_probs, *inputs)
    return torch.nn.functional.ctc_loss(log_probs.float(), *inputs).to(log_probs.dtype)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    return Benchmark(inputs_of(shape, dtype), ctc_loss, [torch_eager(torch_loss)])


def scaled(times: int) -> Benchmark:
    return _benchmark((200, times * 256, 256, 40), FLOATS[0])


CASES = cases(_benchmark, [HEADLINE], FLOATS[:1])
SWEEP = cases(_benchmark, [HEADLINE], FLOATS[1:]) | cases(_benchmark, SHAPES)
