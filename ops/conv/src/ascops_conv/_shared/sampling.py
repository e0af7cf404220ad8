"""Launches of the kernels that walk the taps (sampling.h)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from ascops import DType, KernelSource, Launch, Platform, Shape, TensorDesc
from ascops.tiling import ceil_div, cores_for, require_simt
from ascops_conv._shared.geometry import Geometry

_MOST_THREADS = 512  # The kernels' launch bound.
_WARP = 32
_MOST_ENTRIES = 512
# The padded table, its block and the tiling struct, in whole blocks of UB.
_UB_BYTES = 76 * (_MOST_ENTRIES + 16) + 320
_LANES = 16  # A multiple of this many columns leaves a CPU's vectors no tail.


def strides_of(tensor: TensorDesc) -> Shape:
    return tensor.strides or tuple(math.prod(tensor.shape[i:]) for i in range(1, 5))


@dataclass(frozen=True)
class Sampling:
    x: TensorDesc
    outputs: Shape
    """Ho and Wo."""
    planes: Sequence[Shape]
    """For the x shifts, y shifts and masks: the first element, and steps along N, Ho, Wo, taps."""
    geometry: Geometry
    platform: Platform
    whole_windows: bool = False
    """y is [N, Ho, Wo, kH, kW, C], and not the operator's [N, Ho, kH, Wo, kW, C]."""

    @classmethod
    def of(cls, x: TensorDesc, offsets: TensorDesc, *, platform: Platform, **attrs: Any) -> Self:
        """From the operators' arguments."""
        geometry, strides = Geometry.of(**attrs), strides_of(offsets)
        planes = [(i * geometry.taps * strides[3], *strides) for i in range(3)]
        return cls(x, offsets.shape[1:3], planes, geometry, platform)

    def __post_init__(self) -> None:
        require_simt(self.platform)

    @property
    def group_channels(self) -> int:
        return self.x.shape[3] // self.geometry.groups

    @property
    def all_taps(self) -> int:
        return self.x.shape[0] * math.prod(self.outputs) * self.geometry.taps

    @property
    def block(self) -> tuple[int, int]:
        """Its columns and its taps."""
        entries = min(2 * self.platform.tile_elements, _MOST_ENTRIES)
        taps = min(self.geometry.taps, entries)
        columns = entries // taps
        if columns > _LANES:
            columns -= columns % _LANES
        return min(columns, self.outputs[1]), taps

    @property
    def row_blocks(self) -> int:
        columns, taps = self.block
        return ceil_div(self.outputs[1], columns) * ceil_div(self.geometry.taps, taps)

    def cores(self, items: int) -> int:
        """The cores worth using for `items` independent parts of the work."""
        # A sample and its four pixels, and finding them costs as much as a few channels more.
        tap_bytes = 5 * self.x.dtype.itemsize * (self.group_channels + 16)
        return cores_for(self.platform, items, self.all_taps * tap_bytes)

    def launch(
        self, source: KernelSource, entry: str, types: Sequence[DType], across: int, bands: int = 0
    ) -> Launch:
        """Cores share the blocks, lines of threads their columns, and a line `across` items.

        With `bands`, cores share those of the images instead, each with a CPU's one thread.
        """
        (images, *sizes, channels), geometry = self.x.shape, self.geometry
        cores = self.cores(images * (bands or self.outputs[0] * self.row_blocks))
        most = 1 if bands else min(self.platform.max_threads, _MOST_THREADS)
        lines = min(self.block[0], most // min(across, _WARP, most))
        width = min(across, most // lines)
        if _WARP < width < across:
            width -= width % _WARP
        window_row = geometry.kernel[1] * channels
        tiling = {
            "images": images,
            "planes": [each for plane in self.planes for each in plane],
            "column_step": window_row * (geometry.kernel[0] if self.whole_windows else 1),
            "i_step": window_row * (1 if self.whole_windows else self.outputs[1]),
            "row_blocks": self.row_blocks,
            "block_columns": self.block[0],
            "block_taps": self.block[1],
            "height": sizes[0],
            "width": sizes[1],
            "out_height": self.outputs[0],
            "out_width": self.outputs[1],
            "kernel": geometry.kernel,
            "stride": geometry.stride,
            "dilation": geometry.dilation,
            "before": geometry.before,
            "channels": channels,
            "group_channels": self.group_channels,
            "taps": geometry.taps,
            "bands": bands,
            "threads_x": width,
            "threads_y": lines,
        }
        return source.launch(
            entry, types, tiling, cores=cores, ub_bytes=_UB_BYTES, threads=width * lines
        )
