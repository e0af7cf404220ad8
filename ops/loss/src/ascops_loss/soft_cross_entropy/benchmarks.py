from typing import Any

import numpy as np

from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, cases, normal, small_calls
from ascops_loss._shared.benchmarks import log_probabilities
from ascops_loss.fused_cross_entropy.benchmarks import HEADLINE, SHAPES, smoothed


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    return smoothed(normal(shape, dtype, seed=1), np.exp(log_probabilities(shape, dtype)))


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 256, 32000), FLOATS[0])


CASES = cases(_benchmark, HEADLINE, FLOATS[:1], "with gradient")
SWEEP = cases(_benchmark, SHAPES, FLOATS[::2], "with gradient")
SWEEP |= small_calls(_benchmark, (None, 96))
