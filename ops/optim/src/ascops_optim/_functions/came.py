"""The CAME optimizer (Luo et al., 2023), with the arguments and state of came-pytorch."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ascops import Array, TensorDesc
from ascops.front import named, plain_array, require_memory
from ascops_optim._shared.hyperparameters import amount, fraction, refusal, several, threshold
from ascops_optim.came.definition import CAME_STEP, MATRIX_STATE, STATE, VECTOR_STATE, state_shapes

_BETAS, _EPS = several(3, fraction), several(2, amount)


@named
def came_state(param: Array) -> dict[str, Array]:
    """The state with which `came_step` starts: float32 zeros, under came-pytorch's names."""
    CAME_STEP.inputs[0].check_dtype(plain_array("param", param).dtype)
    shapes = state_shapes(TensorDesc(param.shape, param.dtype).shape)  # Which limits its size.
    require_memory("the state", 4 * sum(map(math.prod, shapes.values())))
    return {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}


@named
def came_step(
    param: Array,
    grad: Array,
    state: Mapping[str, Array],
    *,
    lr: float,
    betas: Sequence[float] = (0.9, 0.999, 0.9999),
    eps: Sequence[float] = (1e-30, 1e-16),
    clip_threshold: float = 1.0,
    weight_decay: float = 0.0,
) -> None:
    """Update `param`, of any rank, and the arrays of `state`, which `came_state` makes.

    The update is clipped by its root mean square, as published. `math.inf` turns that off.
    """
    names = MATRIX_STATE if plain_array("param", param).ndim >= 2 else VECTOR_STATE
    if not (isinstance(state, Mapping) and all(name in state for name in names)):
        held = list(state) if isinstance(state, Mapping) else state
        raise refusal("state", f"from came_state(param), with {', '.join(names)}", held)
    beta1, beta2, beta3 = _BETAS("betas", betas)
    CAME_STEP(
        param,
        grad,
        *[state[name] if name in names else None for name in STATE],
        amount("lr", lr),
        *(1 - beta1, 1 - beta2, 1 - beta3),
        *_EPS("eps", eps),
        threshold("clip_threshold", clip_threshold),
        amount("weight_decay", weight_decay),
    )
