from functools import partial
from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.bench import Benchmark, torch_eager
from ascops_loss import nll_loss_and_grad
from ascops_loss._operators import NLL, NLL_GRAD
from ascops_loss._shared.benchmarks import labels, log_probabilities, with_autograd
from ascops_loss.nll_loss.benchmarks import torch_loss

_MEAN = 1  # ATen's number for it.


def _operators(x: Array, target: Array, weight: Array, out: Any = (None, None)) -> Any:
    loss, total_weight = NLL(x, target, weight)
    return loss, *NLL_GRAD(x, 1.0, target, weight, total_weight, out=out[1:])


def _aten(torch: Any, x: Any, target: Any, weight: Any, out: Any = None) -> Any:
    loss, total_weight = torch.ops.aten.nll_loss_forward(x, target, weight, _MEAN, -100)
    grad = torch.empty_like(x) if out is None else out[1]
    arguments = (torch.ones(()), x, target, weight, _MEAN, -100, total_weight)
    return loss, torch.ops.aten.nll_loss_backward.grad_input(*arguments, grad_input=grad)


def _benchmark(rows: int, classes: int, *, front: bool) -> Benchmark:
    x, target = log_probabilities((rows, classes), np.float32), labels(rows, 0, classes)
    if front:
        peer = with_autograd(torch_loss)
        return Benchmark((x, target), nll_loss_and_grad, [peer], bytes_moved=x.nbytes)
    inputs = (x, target, np.ones(classes, np.float32))
    return Benchmark(inputs, _operators, [torch_eager(_aten)], bytes_moved=x.nbytes)


CASES = {
    "65536x128 float32, nll_loss_and_grad": partial(_benchmark, 65536, 128, front=True),
    "65536x128 float32, both operators": partial(_benchmark, 65536, 128, front=False),
}
