from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_eager
from ascops_loss import ctc_loss
from ascops_loss._shared.benchmarks import labels, log_probabilities

# Steps, batch, classes and labels.
HEADLINE = (400, 32, 64, 80)
SHAPES = [(26, 1, 37, 5), (50, 64, 37, 7), (150, 16, 5000, 20), (1500, 1, 29, 300)]
NEW_LENGTHS = (40, 4, 20, None)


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


def new_lengths(shape: Shape, dtype: Any) -> tuple[Array, ...]:
    """The last of `shape` seeds the lengths of the inputs, and those of 10 labels or fewer."""
    steps, batch, classes, seed = shape
    log_probs, targets, _, _ = inputs_of((steps, batch, classes, 10), dtype)
    integers = np.random.default_rng(seed).integers
    return log_probs, targets, integers(steps // 2, steps + 1, batch), integers(1, 11, batch)


def layer(f: Any, *inputs: Any) -> Any:
    return f.ctc_loss(*inputs)


def _new_lengths(shape: Shape, dtype: Any) -> Benchmark:
    return Benchmark(new_lengths(shape, dtype), ctc_loss)


def scaled(times: int) -> Benchmark:
    return _benchmark((200, times * 256, 256, 40), FLOATS[0])


CASES = cases(_benchmark, [HEADLINE], FLOATS[:1])
SWEEP = cases(_benchmark, [HEADLINE], FLOATS[1:]) | cases(_benchmark, SHAPES)
SWEEP |= small_calls(_new_lengths, NEW_LENGTHS, layer, note="lengths")
