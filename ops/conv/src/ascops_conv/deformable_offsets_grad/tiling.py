from ascops import FLOAT32, KernelSource, Plan, TensorDesc
from ascops.drivers import elementwise
from ascops_conv._shared.relaying import convert
from ascops_conv._shared.sampling import Sampling

_SOURCE = KernelSource(__file__)


def plan(sampling: Sampling) -> Plan:
    """A chip adds with atomics. On a CPU those are slow, and their order depends on its threads."""
    if sampling.all_taps == 0:
        return Plan("empty")
    x, platform, channels = sampling.x, sampling.platform, sampling.group_channels
    scratch = dict.fromkeys(("sums", "lost"), TensorDesc(x.shape, FLOAT32))
    variant, bands, cleared = "atomic", 0, "lost"
    if platform.is_host:
        # Only the counts start at 0, so the pages of `lost` mostly stay untouched.
        variant, bands, cleared = "owned_rows", _bands(sampling), "counts"
        scratch["counts"] = TensorDesc((x.size // channels,), "int32")  # Cleared as floats.

    def clear(name: str) -> Plan:
        entry = "deformable_offsets_grad_clear"
        return elementwise(_SOURCE, entry, (), scratch[name].size, platform).bind(sums=name)

    offsets = sampling.launch(
        _SOURCE, "deformable_offsets_grad_offsets", (x.dtype,), sampling.block[1]
    )
    add = sampling.launch(
        _SOURCE, f"deformable_offsets_grad_{variant}", (x.dtype,), channels, bands
    )
    whole = Plan.chain(variant, offsets, clear("sums"), clear(cleared), add, scratch=scratch)
    if x.dtype == FLOAT32:
        return whole.bind(sums="grad_x")
    # Until they are cleared, the sums' tensor holds x in float32.
    widen = convert(x.size, x.dtype, FLOAT32, platform).bind(source="x", target="sums")
    narrow = convert(x.size, FLOAT32, x.dtype, platform).bind(source="sums", target="grad_x")
    return Plan.chain(variant, widen, whole.bind(x="sums"), narrow)


def _bands(sampling: Sampling) -> int:
    """Every band has a core, which looks at all its image's taps: few channels repay few bands."""
    images, height = sampling.x.shape[:2]
    cores = sampling.cores(images * height)
    repaid = 1 if sampling.group_channels < 8 else 2 + sampling.group_channels // 32
    return max(1, min(cores // images, repaid))
