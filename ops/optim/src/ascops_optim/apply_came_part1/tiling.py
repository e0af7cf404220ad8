from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops_optim._shared.grid import Grid, zero_sums
from ascops_optim._shared.launches import SCALAR_BYTES

_SOURCE = KernelSource(__file__)
_SUMS = ("sum_grad_r", "sum_grad_c", "sum_grad_rc")


def plan(grad: TensorDesc, platform: Platform, *, published: bool = False) -> Plan:
    if grad.size == 0:
        return zero_sums(grad.shape, *_SUMS).plan("empty", platform)
    grid = Grid(
        grad.shape,
        platform,
        [grad.dtype],
        lambda sizes: 2 * SCALAR_BYTES + sizes.sums_bytes(platform),
    )
    sums = grid.square_sums(*_SUMS)
    launch = grid.launch(
        _SOURCE, "apply_came_part1", (grad.dtype,), sums.offsets, published=published
    )
    if not published:
        launch = launch.bind(gain2="eps")  # Its value is never used.
    return sums.plan(grid.variant, platform, launch.bind(**sums.targets))
