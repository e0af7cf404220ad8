"""The plans that reduce the losses of many positions to one."""

from ascops import FLOAT32, DType, KernelSource, Plan, Platform, TensorDesc, drivers

_SOURCE = KernelSource(__file__)
_SUMS = dict.fromkeys(("loss_sum", "weight_sum"), TensorDesc((), FLOAT32))


def add_up(positions: int, platform: Platform) -> Plan:
    """From each position's float in `losses` and in `weights` to `loss_sum` and `weight_sum`."""
    plan = drivers.elementwise(_SOURCE, "add_up_losses", (), positions, platform)
    each = dict.fromkeys(("losses", "weights"), TensorDesc((positions,), FLOAT32))
    return Plan.chain(plan.variant, plan, scratch=each)


def reduce_rows(rows: int, dtype: DType, reduction: str, platform: Platform) -> list[Plan]:
    """From each row's float in `losses` and in `weights` to `loss`."""
    if reduction != "none":
        total = finish(dtype, reduction, platform).bind(y="loss", total_weight=None)
        return [add_up(rows, platform), total]
    each = drivers.elementwise(_SOURCE, "finish_loss", (dtype,), rows, platform, mean=False)
    return [each.bind(loss_sum="losses", weight_sum="losses", y="loss", total_weight=None)]


def finish(dtype: DType, reduction: str, platform: Platform) -> Plan:
    """From those sums to `y` and `total_weight`, which are rounded only here."""
    plan = drivers.elementwise(
        _SOURCE, "finish_loss", (dtype,), 1, platform, mean=reduction == "mean"
    )
    return Plan.chain(plan.variant, plan, scratch=_SUMS)
