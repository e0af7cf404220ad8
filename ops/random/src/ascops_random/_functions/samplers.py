"""The samplers whose operators need no help with broadcasting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascops import FLOAT32, Array, Shape, ShapeError
from ascops.front import as_shape, named, writeable_array
from ascops_random._functions.arguments import as_number, as_operand, as_signed, as_size, as_word
from ascops_random._functions.draw import PHILOX
from ascops_random._shared.probabilities import check_probabilities
from ascops_random.stateless_bernoulli.definition import StatelessBernoulli
from ascops_random.stateless_random_uniform_v2.definition import StatelessRandomUniformV2
from ascops_random.stateless_sample_multinomial.definition import StatelessSampleMultinomial

UNIFORM = StatelessRandomUniformV2()
BERNOULLI = StatelessBernoulli()
_MULTINOMIAL = StatelessSampleMultinomial()


@named
def uniform(
    low: float = 0.0,
    high: float = 1.0,
    size: int | Sequence[int] | None = None,
    *,
    seed: int,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """Uniforms in [low, high), each fixed by `seed`, `offset` and its row-major position.

    The result has the shape of `size` or `out`, and `dtype` or that of `out`, or else float32.
    """
    shape, dtype = _result(size, dtype, out, (), FLOAT32)
    state = as_word("seed", seed), (0, as_word("offset", offset)), PHILOX
    bounds = {"minval": as_number("low", low), "maxval": as_number("high", high)}
    return UNIFORM(shape, *state, dtype=dtype, wide=True, **bounds, out=(out,))[0]


@named
def bernoulli(
    p: float | Array = 0.5,
    size: int | Sequence[int] | None = None,
    *,
    seed: int,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """1 with probability `p` and else 0, each fixed by `seed`, `offset` and its row-major position.

    The result has the shape of `size`, `out` or `p`, which broadcasts. It has `dtype`, which may be
    bool or an integer, or else that of `out` or `p`: float32 for a number. `out` may be `p`.
    """
    prob = as_operand("p", p)
    if isinstance(prob, float):
        check_probabilities("p", np.array(prob))  # Before rounding can hide a fault.
        prob = np.array(prob, FLOAT32)
    shape, dtype = _result(size, dtype, out, prob.shape, prob.dtype)
    if prob.shape not in ((), shape):
        try:
            spread = np.broadcast_to(prob, shape)
        except ValueError:
            raise ShapeError(
                f"p must broadcast to the result, {shape}: p is {prob.shape}"
            ) from None
        prob = prob if prob.size == 1 else spread
    state = as_signed("seed", seed), as_signed("offset", offset)
    return BERNOULLI(shape, prob, *state, dtype=dtype, out=(out,))[0]


@named
def multinomial(
    x: Array, num_samples: int = 1, replacement: bool = False, *, seed: int, offset: int = 0
) -> Array:
    """`num_samples` classes, as int64, from each row of weights in `x`, which is [C] or [N, C].

    Weights need not sum to 1. Without `replacement`, a row's classes differ and are in the order
    in which they were drawn.
    """
    state = as_signed("seed", seed), as_signed("offset", offset)
    options = {"num_samples": num_samples, "from_weights": True, "replacement": replacement}
    return _MULTINOMIAL(x, *state, **options)[0]


def _result(size: Any, dtype: Any, out: Any, shape: Shape, usual: Any) -> tuple[Shape, Any]:
    """The shape and dtype asked for, or else those of `out`, or else the ones given."""
    if out is not None:
        shape, usual = writeable_array("out", out).shape, out.dtype
    shape = as_shape("the result", shape) if size is None else as_size(size)
    return shape, usual if dtype is None else dtype
