from typing import Any

from ascops import (
    FLOATS,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.shapes import same, with_rank
from ascops_optim._shared.factors import GLOBAL_SHAPE, Averages, check_global_shape, with_vectors
from ascops_optim._shared.inputs import GRID_VARIANTS, examples, float32, scalar
from ascops_optim.apply_came_part4.tiling import plan


class ApplyCamePart4(Operator):
    """Moves r and c towards the means of part 3, then steps param along m / sqrt(r c / d).

    The shapes, r, c and d are as in part 2, with beta3 and the sums of part 3.
    param = (1 - lr * weight_decay) * param - lr * m / sqrt(r c / d).
    """

    inputs = (
        Input("param", FLOATS, in_place=True),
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

    def infer_dtype(
        self, param: DType, m: DType, r: DType, c: DType, *rest: DType | None
    ) -> tuple[DType, ...]:
        return param, r, c

    def tiling(self, param: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        sum_r, global_shape = rest[-2:]
        averages = Averages(param.shape, param.dtype, global_shape, sum_r is not None)
        return plan(param, averages, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        param, m, q, r, c = examples(*[(512, 1024)] * 3, (512,), (1024,))
        return (param, m, r, c, 0.01, 1e-3, 0.9999, q.sum(1), q.sum(0), q.sum()), {}
