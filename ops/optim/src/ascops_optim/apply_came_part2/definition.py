from typing import Any

from ascops import (
    FLOAT32,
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
from ascops_optim._shared.factors import GLOBAL_SHAPE, Averages, check_global_shape, with_vectors
from ascops_optim._shared.inputs import GRID_VARIANTS, examples, float32, scalar
from ascops_optim.apply_came_part2.tiling import plan


class ApplyCamePart2(Operator):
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

    def infer_dtype(self, *inputs: DType) -> tuple[DType, ...]:
        r, c = inputs[4:6]
        return r, c, FLOAT32, FLOAT32

    def tiling(self, grad: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        sum_r, global_shape = rest[-2:]
        averages = Averages(grad.shape, grad.dtype, global_shape, sum_r is not None)
        return plan(grad, averages, platform)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        grad, r, c = examples((512, 1024), (512,), (1024,))
        squares = grad**2
        return (grad, squares.sum(1), squares.sum(0), squares.sum(), r, c, 0.999), {}
