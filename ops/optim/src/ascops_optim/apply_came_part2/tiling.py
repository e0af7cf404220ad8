from ascops import FLOAT32, KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import float_bytes
from ascops_optim._shared.factors import Averages
from ascops_optim._shared.grid import Grid, Sizes
from ascops_optim._shared.launches import Merge, Sum, total_bytes

_SOURCE = KernelSource(__file__)


def plan(grad: TensorDesc, averages: Averages, platform: Platform) -> Plan:
    factors = averages.launches(
        platform, beta="beta2", row_sums="sum_grad_r", col_sums="sum_grad_c", total="sum_grad_rc"
    )
    rows_at, cols_at, end = averages.offsets
    if grad.size == 0:
        return Merge(Sum("sum_square_u", 1, 0), start=end).plan("empty", platform, *factors)

    def other_bytes(sizes: Sizes) -> int:
        return sizes.factors_bytes() + total_bytes(sizes.tile_cols) + float_bytes(1, 1, 1)

    grid = Grid(grad.shape, platform, [grad.dtype, FLOAT32], other_bytes)
    sums = Merge(Sum("sum_square_u", 1 + averages.published, grid.cores), start=end)
    launch = grid.launch(
        _SOURCE,
        "apply_came_part2",
        (grad.dtype,),
        (rows_at, cols_at, sums.offsets[-1]),
        published=averages.published,
        stream=4 * grad.size >= platform.stream_bytes,
    )
    return sums.plan(grid.variant, platform, *factors, launch.bind(**sums.targets))
