from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import require_simt
from ascops_random._stream.rules import split

_SOURCE = KernelSource(__file__)


def plan(y: TensorDesc, platform: Platform) -> Plan:
    require_simt(platform)
    if y.size == 0:
        return Plan("empty")
    cut = split(y, platform, lambda tile: 0)
    launch = _SOURCE.launch(
        "stateless_random_normal_v2",
        (y.dtype,),
        cut.tiling,
        cores=cut.cores,
        ub_bytes=cut.ub_bytes,
        threads=cut.threads,
    )
    return Plan("flat", (launch,))
