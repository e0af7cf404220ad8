from functools import partial
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_conv._grid_sample import grid_sample
from ascops_conv.deformable_offsets.benchmarks import ATTRS, SHAPES, channels_first, label, operands
from ascops_conv.deformable_offsets_grad.definition import DeformableOffsetsGrad
from ascops_devkit.bench import Benchmark, normal, torch_peer

_OPERATOR = DeformableOffsetsGrad()


def _ours(*inputs: Array, out: Any = None) -> tuple[Array, ...]:
    return _OPERATOR(*inputs, out=out, **ATTRS)


def _autograd(torch: Any, grad: Any, *inputs: Any) -> Any:
    """Only the backward pass is timed."""
    leaves = [each.requires_grad_() for each in inputs]
    y = grid_sample(torch, *leaves, **ATTRS)
    return partial(torch.autograd.grad, y, leaves, grad, retain_graph=True)


def _benchmark(nchw: Shape, dtype: Any) -> Benchmark:
    n, c, h, w = nchw
    inputs = (normal((n, 3 * h, 3 * w, c), dtype, seed=2), *operands(nchw, dtype))
    peer = torch_peer("torch", _autograd, grad=True, inputs=[*map(channels_first, inputs)])
    # In 16 bits, grid_sample's coordinates are too coarse to give the same result.
    return Benchmark(inputs, _ours, [peer] if dtype == np.float32 else [])


def _cases(shapes: list[Shape], dtypes: Any) -> dict[str, Any]:
    return {label(s, dtype): partial(_benchmark, s, dtype) for s in shapes for dtype in dtypes}


CASES = _cases(SHAPES[:1], FLOATS[:1])
SWEEP = _cases(SHAPES, FLOATS)
