from typing import Any

import ascops
from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_autograd,
    torch_compile,
    torch_eager,
)
from ascops_loss import cross_entropy, cross_entropy_and_grad
from ascops_loss._shared.benchmarks import labels, onnx_loss, torch_mean_loss

_OPERATOR = ascops.get("SparseSoftmaxCrossEntropyWithLogits")


def _torch_formula(torch: Any, x: Any, target: Any) -> Any:
    """The operator's outputs with no autograd, so that the compiler sees both at once."""
    log_p = torch.log_softmax(x.float(), -1)
    loss = -log_p.gather(1, target[:, None])[:, 0]
    backprop = log_p.exp() - (torch.arange(x.shape[1]) == target[:, None]).float()
    return loss.to(x.dtype), backprop.to(x.dtype)


def _call(x: Array, target: Array, out: Any = None) -> Any:
    return _OPERATOR(x, target, out=out)


def _inputs(shape: Shape, dtype: Any) -> tuple[Array, Array]:
    return normal(shape, dtype), labels(shape[0], 0, shape[1])


def _operator(shape: Shape, dtype: Any) -> Benchmark:
    return Benchmark(_inputs(shape, dtype), _call, [torch_compile(_torch_formula)])


def _with_gradient(shape: Shape, dtype: Any) -> Benchmark:
    x, target = _inputs(shape, dtype)
    loss = torch_mean_loss("cross_entropy", x)
    compiled = torch_autograd(loss, compiled=True)
    peers = [torch_autograd(loss), compiled]
    return Benchmark((x, target), cross_entropy_and_grad, peers)


def _loss_only(shape: Shape, dtype: Any) -> Benchmark:
    x, target = _inputs(shape, dtype)
    loss = torch_mean_loss("cross_entropy", x)
    peers = [torch_eager(loss), torch_compile(loss), *onnx_loss("SoftmaxCrossEntropyLoss", x)]
    return Benchmark((x, target), cross_entropy, peers)


def _layer(f: Any, x: Any, target: Any) -> Any:
    return f.cross_entropy(x, target)


def scaled(times: int) -> Benchmark:
    return _operator((times * 512, 32000), FLOATS[0])


_HEADLINE = [(512, 32000)]
_SHAPES = [(1, 1000), (64, 1027), (65536, 10), (128, 128256)]
_MIDDLING = [(65536, 128), (4096, 1000)]

CASES = cases(_with_gradient, _HEADLINE, FLOATS[:1], "with gradient")
CASES |= cases(_operator, _HEADLINE, FLOATS[:1], "operator")
CASES |= cases(_loss_only, _HEADLINE, FLOATS[:1], "loss only")
SWEEP = cases(_operator, _HEADLINE, FLOATS[1:], "operator")
SWEEP |= cases(_operator, _SHAPES, FLOATS, "operator")
SWEEP |= cases(_operator, _MIDDLING, FLOATS[:1], "operator")
SWEEP |= cases(_loss_only, _SHAPES, FLOATS, "loss only")
SWEEP |= cases(_loss_only, _MIDDLING, FLOATS[:1], "loss only")
SWEEP |= cases(_with_gradient, [(64, 10), (65536, 10)], FLOATS[:1], "with gradient")
SWEEP |= small_calls(_loss_only, (None, 96), _layer, note="loss only")
SWEEP |= small_calls(_with_gradient, (None, 96), _layer, peer=torch_autograd, note="with gradient")
SWEEP |= small_calls(_operator, (None, 96), note="operator")
