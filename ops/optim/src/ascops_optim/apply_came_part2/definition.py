from typing import Any

from ascops import FLOAT32, FLOATS, Input, KernelSource, Output, Plan, Platform, Shape, TensorDesc
from ascops.tiling import REPEAT, ceil_div, float_bytes, totals_bytes
from ascops_optim._shared.factors import GLOBAL_SHAPE, check_global_shape, factors, with_vectors
from ascops_optim._shared.grid import Grid, Sizes
from ascops_optim._shared.inputs import GRID_VARIANTS, Update, examples, float32, scalar


def _ub_bytes(sizes: Sizes) -> int:
    width = max(sizes.tile_cols, sizes.strip)
    return sizes.factors_bytes() + totals_bytes(1) + float_bytes(width, ceil_div(width, REPEAT))


def plan(grad: TensorDesc, first: Plan, platform: Platform, *, published: bool = False) -> Plan:
    """`first` makes the factors."""
    grid = Grid(grad.shape, platform, [grad.dtype, FLOAT32], _ub_bytes)
    settings = {"published": published, "stream": 4 * grad.size >= platform.stream_bytes}
    u = grid.plan(KernelSource(__file__), "apply_came_part2", (grad.dtype,), **settings)
    return Plan.chain(
        grid.variant,
        first.bind(beta="beta2", row_sums="sum_grad_r", col_sums="sum_grad_c", total="sum_grad_rc"),
        grid.merged(u, "total", "sum_square_u", grid.cores, 1 + published),
    )


class ApplyCamePart2(Update):
    """Moves r and c towards the means of part 1, and gives u = grad / sqrt(r c / d).

    grad and u are [n, m]. r and sum_grad_r are [n], and c and sum_grad_c are [m]. (N, M) is
    global_shape, or else (n, m). sum_r defaults to the sum of the incoming r.

    r = beta2 * r + (1 - beta2) * sum_grad_r / M; c = beta2 * c + (1 - beta2) * sum_grad_c / N;
    d = beta2 * sum_r / N + (1 - beta2) * sum_grad_rc / (N * M), the mean of the new r over all
    shards. u uses r and c as they are stored, and sum_square_u, which is [1], is the sum of u^2.
    """

    inputs = (
        Input("grad", FLOATS),
        float32("sum_grad_r"),
        float32("sum_grad_c"),
        scalar("sum_grad_rc"),
        Input("r", FLOATS, in_place=True, like="grad"),
        Input("c", FLOATS, in_place=True, like="grad"),
        scalar("beta2"),
        scalar("sum_r", optional=True),
        GLOBAL_SHAPE,
    )
    outputs = (Output("r"), Output("c"), Output("u"), Output("sum_square_u"))
    variants = GRID_VARIANTS

    def infer_shape(self, *inputs: Any) -> tuple[Shape, ...]:
        grad, sum_grad_r, sum_grad_c, _, r, c, _, _, global_shape = inputs
        check_global_shape(global_shape)
        n, m = with_vectors(
            "grad", grad, {"sum_grad_r": sum_grad_r, "r": r}, {"sum_grad_c": sum_grad_c, "c": c}
        )
        return (n,), (m,), (n, m), (1,)

    def tiling(self, grad: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        return plan(grad, factors(grad, rest[-1], platform), platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        grad, r, c = examples((512, 1024), (512,), (1024,))
        squares = grad**2
        return (grad, squares.sum(1), squares.sum(0), squares.sum(), r, c, 0.999), {}
