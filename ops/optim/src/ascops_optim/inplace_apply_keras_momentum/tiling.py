from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops_optim._shared.launches import SCALAR_BYTES, flat_launch

_SOURCE = KernelSource(__file__)


def plan(var: TensorDesc, platform: Platform, nesterov: bool) -> Plan:
    if var.size == 0:
        return Plan("empty")
    launch = flat_launch(
        _SOURCE,
        "inplace_apply_keras_momentum",
        var,
        platform,
        arrays=[var.dtype] * 5,
        other_bytes=lambda _: 2 * SCALAR_BYTES,
        nesterov=nesterov,
    )
    return Plan("flat", (launch,))
