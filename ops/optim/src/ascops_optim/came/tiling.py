from ascops import FLOAT32, KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import float_bytes
from ascops_optim._shared.factors import Averages
from ascops_optim._shared.launches import SCALAR_BYTES, Merge, Sum, flat_launch, total_bytes
from ascops_optim.apply_came_part1 import tiling as part1
from ascops_optim.apply_came_part2 import tiling as part2
from ascops_optim.apply_came_part3 import tiling as part3
from ascops_optim.apply_came_part4 import tiling as part4

_SOURCE = KernelSource(__file__)

# The step's tensor behind each of the parts' names.
_COMMON = {
    **dict.fromkeys(("sum_grad_r", "sum_u_r"), "row_sums"),
    **dict.fromkeys(("sum_grad_c", "sum_u_c"), "col_sums"),
    **dict.fromkeys(("sum_grad_rc", "sum_u_rc"), "total"),
    **{f"beta{i}": f"gain{i}" for i in (1, 2, 3)},
    "m": "exp_avg",
    "sum_r": "total",  # Never read.
}


def matrix_plan(param: TensorDesc, platform: Platform) -> Plan:
    averages = Averages(param.shape, FLOAT32, published=True)
    moment = TensorDesc(param.shape, FLOAT32)
    parts = (
        (part1.plan(param, platform, published=True), {"eps": "eps1"}),
        (part2.plan(param, averages, platform), {"r": "exp_avg_sq_row", "c": "exp_avg_sq_col"}),
        (
            part3.plan(moment, param.size, platform, keep_moment=True, published=True),
            {"eps": "eps2"},
        ),
        (part4.plan(param, averages, platform), {"r": "exp_avg_res_row", "c": "exp_avg_res_col"}),
    )
    launches = [each.bind(**_COMMON, **names) for plan, names in parts for each in plan.launches]
    return Plan("matrices", tuple(launches), max(plan.workspace_bytes for plan, _ in parts))


def vector_plan(param: TensorDesc, platform: Platform) -> Plan:
    moment = flat_launch(
        _SOURCE,
        "came_vector_moment",
        param,
        platform,
        arrays=[param.dtype, FLOAT32, FLOAT32],
        other_bytes=lambda tile: 2 * SCALAR_BYTES + total_bytes(tile) + float_bytes(tile, 1),
    )
    update = flat_launch(
        _SOURCE,
        "came_vector_update",
        param,
        platform,
        arrays=[param.dtype, FLOAT32] * 3,
        other_bytes=lambda _: 5 * SCALAR_BYTES + float_bytes(1),
    )
    sums = Merge(Sum("sum_square_u", 1, moment.cores))
    first = sums.plan("vector", platform, moment.bind(**sums.targets))
    return Plan("vector", (*first.launches, update), first.workspace_bytes)
