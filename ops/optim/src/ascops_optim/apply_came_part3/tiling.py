from ascops import FLOAT32, KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import float_bytes
from ascops_optim._shared.grid import Grid, Sizes, zero_sums
from ascops_optim._shared.launches import SCALAR_BYTES

_SOURCE = KernelSource(__file__)
_SUMS = ("sum_u_r", "sum_u_c", "sum_u_rc")


def plan(
    m: TensorDesc, elements: int, platform: Platform, *, keep_moment: bool, published: bool = False
) -> Plan:
    """`elements` is the number of terms in sum_square_u; with 0, nothing is clipped."""
    if m.size == 0:
        return zero_sums(m.shape, *_SUMS).plan("empty", platform)

    def other_bytes(sizes: Sizes) -> int:
        return 6 * SCALAR_BYTES + float_bytes(1) + sizes.sums_bytes(platform)

    grid = Grid(m.shape, platform, [FLOAT32, m.dtype, m.dtype], other_bytes)
    sums = grid.square_sums(*_SUMS)
    launch = grid.launch(
        _SOURCE,
        "apply_came_part3",
        (m.dtype,),
        sums.offsets,
        inverse_size=1 / elements if elements else 0.0,
        keep_moment=keep_moment,
        published=published,
    )
    if not published:
        launch = launch.bind(gain3="eps")  # Its value is never used.
    return sums.plan(grid.variant, platform, launch.bind(**sums.targets))
