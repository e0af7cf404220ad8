from typing import Any

from ascops import FLOAT32, FLOATS, Input, KernelSource, Output, Plan, Platform, Shape, TensorDesc
from ascops.shapes import same, with_rank
from ascops_optim._shared.factors import GLOBAL_SHAPE, check_global_shape, factors, with_vectors
from ascops_optim._shared.grid import Grid, Sizes
from ascops_optim._shared.inputs import GRID_VARIANTS, Update, examples, float32, scalar


def plan(param: TensorDesc, first: Plan, platform: Platform, *, published: bool = False) -> Plan:
    """`first` makes the factors. In a whole step m is float32."""
    types = (param.dtype, FLOAT32 if published else param.dtype)
    grid = Grid(param.shape, platform, [param.dtype, *types], Sizes.factors_bytes)
    return Plan.chain(
        grid.variant,
        first.bind(beta="beta3", row_sums="sum_u_r", col_sums="sum_u_c", total="sum_u_rc"),
        grid.plan(KernelSource(__file__), "apply_came_part4", types, published=published),
    )


class ApplyCamePart4(Update):
    """Moves r and c towards the means of part 3, then steps param along m / sqrt(r c / d).

    The shapes, r, c and d are as in part 2, with beta3 and the sums of part 3.
    param = (1 - lr * weight_decay) * param - lr * m / sqrt(r c / d).
    """

    inputs = (
        Input("param", FLOATS, in_place=True, any_address=True),
        Input("m", FLOATS, like="param"),
        Input("r", FLOATS, in_place=True, like="param"),
        Input("c", FLOATS, in_place=True, like="param"),
        *map(scalar, ("weight_decay", "lr", "beta3")),
        float32("sum_u_r"),
        float32("sum_u_c"),
        scalar("sum_u_rc"),
        scalar("sum_r", optional=True),
        GLOBAL_SHAPE,
    )
    outputs = (Output("param"), Output("r"), Output("c"))
    variants = GRID_VARIANTS

    def infer_shape(self, *inputs: Any) -> tuple[Shape, ...]:
        param, m, r, c, _, _, _, sum_u_r, sum_u_c, _, _, global_shape = inputs
        check_global_shape(global_shape)
        matrix = same(param=with_rank("param", param, 2), m=with_rank("m", m, 2))
        shape = with_vectors(
            "param", matrix, {"r": r, "sum_u_r": sum_u_r}, {"c": c, "sum_u_c": sum_u_c}
        )
        return shape, shape[:1], shape[1:]

    def tiling(self, param: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        return plan(param, factors(param, rest[-1], platform), platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        param, m, q, r, c = examples(*[(512, 1024)] * 3, (512,), (1024,))
        return (param, m, r, c, 0.01, 1e-3, 0.9999, q.sum(1), q.sum(0), q.sum()), {}
