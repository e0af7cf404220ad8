from typing import Any

import numpy as np

import ascops
from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_compile, torch_eager
from ascops_loss._shared.benchmarks import labels, log_probabilities
from ascops_loss.fused_cross_entropy.benchmarks import HEADLINE, SHAPES


def _torch(torch: Any, grad: Any, log_prob: Any, target: Any) -> Any:
    one_hot = torch.arange(log_prob.shape[1]) == target[:, None]
    x_grad = (log_prob.float().exp() - one_hot.float()) * (grad.float() / len(target))
    return x_grad.to(log_prob.dtype)


def _benchmark(shape: Shape, dtype: Any) -> Benchmark:
    inputs = np.ones(1, dtype), log_probabilities(shape, dtype), labels(shape[0], 0, shape[1])
    peers = [torch_eager(_torch), torch_compile(_torch)]
    return Benchmark(inputs, ascops.get("CrossEntropyLossGrad"), peers)


def scaled(times: int) -> Benchmark:
    return _benchmark((times * 512, 32000), FLOATS[0])


CASES = cases(_benchmark, HEADLINE, FLOATS[:1])
SWEEP = cases(_benchmark, SHAPES, FLOATS[::2])
SWEEP |= small_calls(_benchmark, (None, 96))
