"""The benchmarks of any point-wise loss: alone, and with its gradient."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ascops_loss
from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import (
    VECTORS,
    Benchmark,
    cases,
    normal,
    small_calls,
    torch_autograd,
    torch_compile,
    torch_eager,
)

Cases = dict[str, Callable[[], Any]]
Scaled = Callable[[int], Benchmark]

_HEADLINE = [(1 << 24,)]


def _probabilities(shape: Shape, dtype: Any, seed: int) -> Array:
    return np.random.default_rng(seed).uniform(0.01, 0.99, shape).astype(dtype)


def _reduction(name: str) -> str:
    """For one axis "batchmean" is the mean, and PyTorch does not warn of it."""
    return "batchmean" if name == "kl_div" else "mean"


def _benchmark(name: str, with_gradient: bool, shape: Shape, dtype: Any) -> Benchmark:
    x = _probabilities(shape, dtype, 0) if name == "binary_cross_entropy" else normal(shape, dtype)
    inputs = (x, _probabilities(shape, dtype, 1))
    reduction = _reduction(name)

    def loss(torch: Any, x: Any, target: Any) -> Any:
        function = getattr(torch.nn.functional, name)
        if x.dtype == torch.float16:  # As under autocast: float16 holds neither the sum nor 1 / n.
            return function(x.float(), target.float(), reduction=reduction).half()
        return function(x, target, reduction=reduction)

    ours = getattr(ascops_loss, f"{name}_and_grad" if with_gradient else name)
    peers = [torch_eager(loss), torch_compile(loss)]
    if with_gradient:
        peers = [torch_autograd(loss), torch_autograd(loss, compiled=True)]
    return Benchmark(inputs, partial(ours, reduction=reduction), peers)


def for_function(name: str, *, with_gradient: bool = False) -> tuple[Cases, Cases, Scaled]:
    """`CASES`, `SWEEP` and `scaled`, for the front function of that name."""
    make = partial(_benchmark, name, with_gradient)
    label = "with gradient" if with_gradient else "loss only"
    reduction = _reduction(name)

    def layer(f: Any, x: Any, target: Any) -> Any:
        return getattr(f, name)(x, target, reduction=reduction)

    peer: Any = torch_autograd if with_gradient else torch_eager
    small = small_calls(make, (None, 96), layer, peer=peer, note=label)
    sweep = cases(make, VECTORS, FLOATS, label) | small
    return cases(make, _HEADLINE, FLOATS[:1], label), sweep, lambda n: make((n << 23,), FLOATS[0])
