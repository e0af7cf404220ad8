from typing import Any

from ascops import (
    FLOATS,
    Input,
    KernelSource,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import UNKNOWN_RANK
from ascops_optim._shared.grid import Grid, Sizes
from ascops_optim._shared.inputs import GRID_VARIANTS, Update, examples, scalar


def plan(grad: TensorDesc, platform: Platform, *, published: bool = False) -> Plan:
    grid = Grid(grad.shape, platform, [grad.dtype], Sizes.sums_bytes)
    sums = grid.plan(KernelSource(__file__), "apply_came_part1", (grad.dtype,), published=published)
    return grid.square_sums(sums, "sum_grad")


class ApplyCamePart1(Update):
    """The sums of grad^2 + eps over each row, each column and all of each matrix in grad.

    For a grad of [B..., n, m] they are [B..., n], [B..., m] and [B...].
    """

    inputs = (Input("grad", FLOATS), scalar("eps"))
    outputs = (Output("sum_grad_r"), Output("sum_grad_c"), Output("sum_grad_rc"))
    variants = GRID_VARIANTS

    def infer_shape(self, grad: Shape, eps: Shape) -> tuple[Shape, ...]:
        if grad == UNKNOWN_RANK:
            return (UNKNOWN_RANK,) * 3
        if len(grad) < 2:
            raise ShapeError(f"grad must have rank 2 or more: grad is {grad}")
        return grad[:-1], grad[:-2] + grad[-1:], grad[:-2]

    def tiling(self, grad: TensorDesc, eps: TensorDesc, *, platform: Platform) -> Plan:
        return plan(grad, platform).bind(gain=None)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (*examples((4, 256, 512)), 1e-30), {}
