from typing import Any

import ascops
from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, cases, normal, small_calls, torch_compile, torch_eager
from ascops_loss._shared.benchmarks import labels
from ascops_loss.fused_cross_entropy.benchmarks import HEADLINE, SHAPES


def _torch(torch: Any, x: Any, target: Any) -> Any:
    log_prob = x.log_softmax(1)
    return torch.nn.functional.nll_loss(log_prob, target).reshape(1), log_prob


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    inputs = normal(shape, dtype), labels(shape[0], 0, shape[1])
    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark(inputs, ascops.get("CrossEntropyLoss"), peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 512, 32000), FLOATS[0])


CASES = cases(_benchmark, HEADLINE, FLOATS[:1])
SWEEP = cases(_benchmark, SHAPES, FLOATS[::2])
SWEEP |= small_calls(_benchmark, (None, 96))
