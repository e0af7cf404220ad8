from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops_optim._shared.factors import Averages
from ascops_optim._shared.grid import Grid
from ascops_optim._shared.launches import SCALAR_BYTES

_SOURCE = KernelSource(__file__)


def plan(param: TensorDesc, averages: Averages, platform: Platform) -> Plan:
    """m has the dtype of the averages."""
    factors = averages.launches(
        platform, beta="beta3", row_sums="sum_u_r", col_sums="sum_u_c", total="sum_u_rc"
    )
    workspace_bytes = 4 * averages.offsets[-1]
    if param.size == 0:
        return Plan("empty", factors, workspace_bytes)
    types = (param.dtype, averages.dtype)
    grid = Grid(
        param.shape,
        platform,
        [param.dtype, *types],
        lambda sizes: 2 * SCALAR_BYTES + sizes.factors_bytes(),
    )
    launch = grid.launch(
        _SOURCE, "apply_came_part4", types, averages.offsets, published=averages.published
    )
    return Plan(grid.variant, (*factors, launch), workspace_bytes)
