"""Optimizers that update NumPy arrays in place."""

from ascops_optim._functions.came import came_state, came_step
from ascops_optim._functions.descent import adamw_step, fused_adamw_step, fused_sgd_step
from ascops_optim._functions.operators import (
    came_part1,
    came_part2,
    came_part3,
    came_part4,
    keras_momentum_step,
    rms_prop_step,
)

__all__ = [
    "adamw_step",
    "came_part1",
    "came_part2",
    "came_part3",
    "came_part4",
    "came_state",
    "came_step",
    "fused_adamw_step",
    "fused_sgd_step",
    "keras_momentum_step",
    "rms_prop_step",
]
