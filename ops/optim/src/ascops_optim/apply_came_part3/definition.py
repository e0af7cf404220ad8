from typing import Any

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    Input,
    KernelSource,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.shapes import same, with_rank
from ascops_optim._shared.factors import GLOBAL_SHAPE, check_global_shape, full_size
from ascops_optim._shared.grid import Grid, Sizes
from ascops_optim._shared.inputs import GRID_VARIANTS, Update, examples, float32, scalar


def plan(m: TensorDesc, elements: int, platform: Platform, *, published: bool = False) -> Plan:
    """`elements` is the number of terms in sum_square_u; with 0, nothing is clipped."""
    grid = Grid(m.shape, platform, [FLOAT32, m.dtype, m.dtype], Sizes.sums_bytes)
    settings = {"published": published, "inverse_size": 1 / elements if elements else 0.0}
    sums = grid.plan(KernelSource(__file__), "apply_came_part3", (m.dtype,), **settings)
    return grid.square_sums(sums, "sum_u")


class ApplyCamePart3(Update):
    """Clips u to v, moves m towards v, and sums (v - m)^2 + eps by row, by column and in all.

    u and m are matrices of one shape, which is (N, M) unless global_shape gives that.
    v = u / max(1, sum_square_u / (N * M) / clip_threshold): it has no square root, unlike the
    published CAME. m = beta1 * m + (1 - beta1) * v is stored only with `use_first_moment`.
    """

    inputs = (
        float32("u"),
        Input("m", FLOATS, in_place=True),
        *map(scalar, ("eps", "beta1", "clip_threshold", "sum_square_u")),
        GLOBAL_SHAPE,
    )
    outputs = (Output("m"), Output("sum_u_r"), Output("sum_u_c"), Output("sum_u_rc"))
    attrs = (Attr("use_first_moment", bool, default=False),)
    variants = GRID_VARIANTS

    def infer_shape(self, u: Shape, m: Shape, *rest: Any) -> tuple[Shape, ...]:
        check_global_shape(rest[-1])
        shape = same(u=with_rank("u", u, 2), m=with_rank("m", m, 2))
        return shape, shape[:1], shape[1:], (1,)

    def tiling(
        self, u: TensorDesc, m: TensorDesc, *rest: Any, platform: Platform, use_first_moment: bool
    ) -> Plan:
        rows, cols = full_size(m.shape, rest[-1])
        sums = plan(m, max(rows, 0) * max(cols, 0), platform)
        return sums.bind(gain=None, new_m="m" if use_first_moment else None)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        u, m = examples((512, 1024), (512, 1024))
        return (u, m, 1e-16, 0.9, 1.0, (u**2).sum()), {"use_first_moment": True}
