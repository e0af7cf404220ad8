from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Benchmark, cases, small_calls, torch_autograd, torch_eager
from ascops_loss import nll_loss_and_grad
from ascops_loss._functions.nll_loss import NLL, NLL_GRAD
from ascops_loss._shared.benchmarks import labels, log_probabilities, torch_mean_loss
from ascops_loss.nll_loss.benchmarks import HEADLINE, SHAPES

_MEAN = 1  # ATen's number for it.


def _operators(x: Array, target: Array, weight: Array, out: Any = (None, None)) -> Any:
    loss, total_weight = NLL(x, target, weight)
    return loss, *NLL_GRAD(x, 1.0, target, weight, total_weight, out=out[1:])


def _aten(torch: Any, x: Any, target: Any, weight: Any, out: Any = None) -> Any:
    loss, total_weight = torch.ops.aten.nll_loss_forward(x, target, weight, _MEAN, -100)
    grad = torch.empty_like(x) if out is None else out[1]
    arguments = (torch.ones(()), x, target, weight, _MEAN, -100, total_weight)
    return loss, torch.ops.aten.nll_loss_backward.grad_input(*arguments, grad_input=grad)


def _inputs(shape: Shape, dtype: Any) -> tuple[Array, Array]:
    return log_probabilities(shape, dtype), labels(shape[0], 0, shape[1])


def _with_gradient(shape: Shape, dtype: Any) -> Benchmark:
    x, target = _inputs(shape, dtype)
    peers = [torch_autograd(torch_mean_loss("nll_loss", x))]
    return Benchmark((x, target), nll_loss_and_grad, peers, bytes_moved=x.nbytes + target.nbytes)


def _both_operators(shape: Shape, dtype: Any) -> Benchmark:
    x, target = _inputs(shape, dtype)
    inputs = (x, target, np.ones(shape[1], dtype))
    return Benchmark(inputs, _operators, [torch_eager(_aten)], bytes_moved=x.nbytes + target.nbytes)


def _layer(f: Any, x: Any, target: Any) -> Any:
    return f.nll_loss(x, target)


def scaled(times: int) -> Benchmark:
    return _both_operators((times * (1 << 17), 128), FLOATS[0])


CASES = cases(_with_gradient, [HEADLINE], FLOATS[:1], "nll_loss_and_grad")
CASES |= cases(_both_operators, [HEADLINE], FLOATS[:1], "both operators")
SWEEP = cases(_with_gradient, SHAPES, FLOATS, "nll_loss_and_grad")
SWEEP |= cases(_both_operators, SHAPES, FLOATS[:1], "both operators")
SWEEP |= small_calls(_with_gradient, (None, 96), _layer, peer=torch_autograd)
