from ascops import FLOAT32, KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import float_bytes
from ascops_optim._shared.launches import SCALAR_BYTES, flat_launch, mean_square_bytes

_SOURCE = KernelSource(__file__)


def plan(param: TensorDesc, platform: Platform, has_momentum: bool, centered: bool) -> Plan:
    if param.size == 0:
        return Plan("empty")
    launch = flat_launch(
        _SOURCE,
        "rms_prop",
        param,
        platform,
        arrays=[param.dtype] * 3 + [FLOAT32] * 2,
        other_bytes=lambda tile: 4 * float_bytes(tile) + mean_square_bytes(tile) + 7 * SCALAR_BYTES,
        has_momentum=has_momentum,
        centered=centered,
    )
    return Plan("flat", (launch,))
