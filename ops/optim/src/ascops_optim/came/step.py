"""The CAME optimizer (Luo et al., 2023), with the arguments and state of came-pytorch."""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascops import ArgumentError, Array, TensorDesc
from ascops.front import named, require_memory, shown
from ascops_optim.came.definition import (
    MATRIX_STATE,
    VECTOR_STATE,
    MatrixStep,
    VectorStep,
    state_shapes,
)

_MATRIX_STEP, _VECTOR_STEP = MatrixStep(), VectorStep()
_LARGEST = float(np.finfo(np.float32).max)


@named
def came_state(param: Array) -> dict[str, Array]:
    """The state with which `came_step` starts: float32 zeros, under came-pytorch's names."""
    if not isinstance(param, np.ndarray) or isinstance(param, np.ma.MaskedArray):
        raise _error("param", "a plain NumPy array", param)
    MatrixStep.inputs[0].check_dtype(param.dtype)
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
    if not isinstance(param, np.ndarray):
        raise _error("param", "a NumPy array", param)
    step, names = (_MATRIX_STEP, MATRIX_STATE) if param.ndim >= 2 else (_VECTOR_STEP, VECTOR_STATE)
    if not (isinstance(state, Mapping) and all(name in state for name in names)):
        held = list(state) if isinstance(state, Mapping) else state
        raise _error("state", f"from came_state(param), with {', '.join(names)}", held)
    if not (threshold := _as_float(clip_threshold)) > 0:
        raise _error("clip_threshold", "a positive number", clip_threshold)
    step(
        param,
        grad,
        *[state[name] for name in names],
        _number("lr", lr),
        *[1 - beta for beta in _numbers("betas", betas, 3, most=1.0)],
        *_numbers("eps", eps, 2),
        threshold if threshold <= _LARGEST else np.inf,
        _number("weight_decay", weight_decay),
    )


def _as_float(value: Any) -> float:
    """NaN, which passes no comparison, for what is not a number that a float can hold."""
    if type(value) is float:
        return value
    if not isinstance(value, numbers.Real) or isinstance(value, bool | np.timedelta64):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan


def _number(name: str, value: Any, most: float = _LARGEST) -> float:
    if not 0 <= (number := _as_float(value)) <= most:
        raise _error(name, f"a number from 0 to {most:.2g}", value)
    return number


def _numbers(name: str, values: Any, count: int, most: float = _LARGEST) -> list[float]:
    if not (isinstance(values, tuple | list) and len(values) == count):
        raise _error(name, f"a tuple of {count} numbers", values)
    return [_number(f"{name}[{i}]", value, most) for i, value in enumerate(values)]


def _error(name: str, rule: str, value: object) -> ArgumentError:
    return ArgumentError(f"{name} must be {rule}: {name} is {shown(value)}")
