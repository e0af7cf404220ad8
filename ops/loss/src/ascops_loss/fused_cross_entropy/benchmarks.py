"""Without smoothing it runs SparseSoftmaxCrossEntropyWithLogits' kernel, and is timed there."""

import functools
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, normal, small_calls, torch_autograd
from ascops_loss import cross_entropy_and_grad
from ascops_loss._shared.benchmarks import labels


def smoothed(x: Array, target: Array) -> Benchmark:
    def loss(torch: Any, x: Any, target: Any) -> Any:
        return torch.nn.functional.cross_entropy(x, target, label_smoothing=0.1)

    peers = [torch_autograd(loss), torch_autograd(loss, compiled=True)]
    ours = functools.partial(cross_entropy_and_grad, label_smoothing=0.1)
    return Benchmark((x, target), ours, peers)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    return smoothed(normal(shape, dtype), labels(shape[0], 0, shape[1]))


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 512, 32000), FLOATS[0])


HEADLINE, SHAPES = [(512, 32000)], [(64, 10), (256, 1000), (16384, 10), (128, 128256)]
CASES = cases(_benchmark, HEADLINE, FLOATS[:1], "smoothed, with gradient")
SWEEP = cases(_benchmark, SHAPES, FLOATS[::2], "smoothed, with gradient")
SWEEP |= small_calls(_benchmark, (None, 96))
