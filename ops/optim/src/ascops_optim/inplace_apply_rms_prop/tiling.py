from collections.abc import Sequence

from ascops import FLOAT32, KernelSource, Plan, Platform, TensorDesc
from ascops_optim._shared.launches import SCALAR_BYTES, flat_launch, mean_square_bytes

_SOURCE = KernelSource(__file__)


def plan(var: TensorDesc, scalars: Sequence[TensorDesc], platform: Platform) -> Plan:
    if var.size == 0:
        return Plan("empty")
    launch = flat_launch(
        _SOURCE,
        "inplace_apply_rms_prop",
        var,
        platform,
        arrays=[var.dtype] * 7,
        other_bytes=lambda tile: mean_square_bytes(tile) + len(scalars) * SCALAR_BYTES,
        narrow=sum((each.dtype != FLOAT32) << i for i, each in enumerate(scalars)),
    )
    return Plan("flat", (launch,))
