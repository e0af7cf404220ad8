"""Plans for convolutions with one input channel in each group. None leaves one to the cube."""

from contextlib import suppress

from ascops import DType, KernelSource, Plan, Platform, TilingError, drivers
from ascops_conv._shared.convolution import Convolution

VARIANTS = {"patches": "depthwise", "in_place": "depthwise_in_place"}
"""For each of the driver's. The filter gradient has only the first."""

_SOURCE = KernelSource(__file__)
_MOST_MULTIPLIER = 8  # More filters for each channel make a matrix that is worth the cube.


def convolve(
    c: Convolution, dtype: DType, has_bias: bool, platform: Platform, backward: bool
) -> Plan | None:
    if sliding := _sliding(c):
        with suppress(TilingError):  # The cube takes a window that UB cannot hold.
            plan = drivers.windows(
                _SOURCE, "depthwise_convolve", (dtype,), sliding, platform, backward=backward
            )
            tensors = {
                "x": "out_backprop" if backward else "x",
                "bias": "bias" if has_bias else None,
            }
            return Plan(VARIANTS[plan.variant], plan.bind(**tensors).launches)
    return None


def filter_gradient(c: Convolution, dtype: DType, platform: Platform) -> drivers.TapSums | None:
    if sliding := _sliding(c):
        with suppress(TilingError):
            return drivers.tap_sums(_SOURCE, "depthwise_correlate", (dtype,), sliding, platform)
    return None


def _sliding(c: Convolution) -> drivers.Sliding | None:
    if c.group_channels > 1 or c.group_filters > _MOST_MULTIPLIER or c.batch == 0:
        return None
    taps_last = c.filter_format != "HWCN"
    return drivers.Sliding(
        c.batch, c.channels, c.height, c.width, c.channels_last, c.group_filters, taps_last
    )
