from typing import Any

from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_eager
from ascops_loss import nll_loss
from ascops_loss._shared.benchmarks import labels, log_probabilities, onnx_loss, torch_mean_loss

HEADLINE = (65536, 128)
SHAPES = [(1, 1000), (64, 10), (513, 1027), (512, 32000), (1 << 20, 10)]


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    rows, classes = shape
    x, target = log_probabilities(shape, dtype), labels(rows, 0, classes)
    peers = [
        torch_eager(torch_mean_loss("nll_loss", x)),
        *onnx_loss("NegativeLogLikelihoodLoss", x),
    ]
    # A label and, at most, a cache line of x for each row.
    return Benchmark((x, target), nll_loss, peers, bytes_moved=rows * (min(x[0].nbytes, 64) + 8))


def _layer(f: Any, x: Any, target: Any) -> Any:
    return f.nll_loss(x, target)


def scaled(times: int) -> Benchmark:
    return _benchmark((times * (2 << 20), 10), FLOATS[0])


CASES = cases(_benchmark, [HEADLINE], FLOATS[:1])
SWEEP = cases(_benchmark, [HEADLINE], FLOATS[1:]) | cases(_benchmark, SHAPES)
SWEEP |= small_calls(_benchmark, (None, 96), _layer)
