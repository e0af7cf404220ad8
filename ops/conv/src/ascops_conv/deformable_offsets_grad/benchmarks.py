from functools import partial
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_conv.deformable_offsets.benchmarks import (
    ATTRS,
    HEADLINE,
    SHAPES,
    channels_first,
    operands,
    sampled,
)
from ascops_conv.deformable_offsets_grad.definition import DeformableOffsetsGrad
from ascops_devkit.bench import Benchmark, cases, normal, small_calls, torch_peer

_OPERATOR = DeformableOffsetsGrad()


def _ours(*inputs: Array, out: Any = None) -> tuple[Array, ...]:
    return _OPERATOR(*inputs, out=out, **ATTRS)


def _autograd(torch: Any, grad: Any, *inputs: Any) -> Any:
    """Only the backward pass is timed."""
    leaves = [each.requires_grad_() for each in inputs]
    y = sampled(torch, *leaves)
    return partial(torch.autograd.grad, y, leaves, grad, retain_graph=True)


def _benchmark(nchw: Shape, dtype: Any) -> Benchmark:
    n, c, h, w = nchw
    inputs = (normal((n, 3 * h, 3 * w, c), dtype, seed=2), *operands(nchw, dtype))
    peer = torch_peer("torch", _autograd, grad=True, inputs=[*map(channels_first, inputs)])
    return Benchmark(inputs, _ours, [peer])


def scaled(times: int) -> Benchmark:
    return _benchmark((2 * times, 64, 112, 112), FLOATS[0])


CASES = cases(_benchmark, [HEADLINE], FLOATS[:1], "3x3")
SWEEP = cases(_benchmark, SHAPES, note="3x3")
SWEEP |= small_calls(_benchmark, (None, 4, 2, 2), note="3x3")
