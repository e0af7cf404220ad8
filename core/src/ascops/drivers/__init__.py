"""The tilings of the kernel library's drivers. docs/library.md is their manual."""

from ascops.drivers._channels import ChannelLayout, channel_layout, channels
from ascops.drivers._cube import CubeBuffers
from ascops.drivers._elementwise import elementwise
from ascops.drivers._merge import merging
from ascops.drivers._rows import RowStrides, row_strides, rows
from ascops.drivers._windows import Sliding, TapSums, WindowAxis, tap_sums, windows

__all__ = [
    "ChannelLayout",
    "CubeBuffers",
    "RowStrides",
    "Sliding",
    "TapSums",
    "WindowAxis",
    "channel_layout",
    "channels",
    "elementwise",
    "merging",
    "row_strides",
    "rows",
    "tap_sums",
    "windows",
]
