import numpy as np

from ascops import Array
from ascops.front import named
from ascops_random._functions.arguments import as_number, as_signed
from ascops_random._shared.probabilities import check_probabilities
from ascops_random.drop_out_v3.definition import DropOutV3
from ascops_random.drop_out_v3_grad.definition import DropOutV3Grad

_DROP_OUT, _DROP_OUT_GRAD = DropOutV3(), DropOutV3Grad()


@named
def dropout(
    x: Array, p: float = 0.5, *, seed: int, offset: int = 0, out: Array | None = None
) -> tuple[Array, Array]:
    """x / (1 - p), with each element times 0 instead with probability `p`; and the mask.

    The mask has a bit for each element, which depends only on `seed`, `offset`, `p` and the
    element's row-major position. `out` may be `x`.
    """
    state = np.array(as_signed("seed", seed)), np.array([0, as_signed("offset", offset)])
    y, mask = _DROP_OUT(x, None, np.array(as_number("p", p)), *state, out=(out, None))
    return y, mask


@named
def dropout_grad(dy: Array, mask: Array, p: float = 0.5, *, out: Array | None = None) -> Array:
    """The gradient for `x`, from the mask that `dropout` gave at this `p`. `out` may be `dy`."""
    p = as_number("p", p)
    check_probabilities("p", np.array(p))
    scale = 1 / float(np.float32(1 - p)) if p < 1 else 0.0  # Rounded as DropOutV3 rounds it.
    return _DROP_OUT_GRAD(dy, mask, scale, out=(out,))[0]
