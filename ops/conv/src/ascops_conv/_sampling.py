"""Launches of the kernels that walk the taps (sampling.h)."""

import math
from dataclasses import dataclass

import ascops
from ascops import KernelSource, Launch, Platform, TensorDesc
from ascops.tiling import ceil_div, cores_for, require_simt
from ascops_conv._geometry import Geometry

_MOST_THREADS = 512  # The kernels' launch bound.
_WARP = 32
_UB_BYTES = 128  # The tiling struct, in whole blocks.


def is_cpu(platform: Platform) -> bool:
    return platform.arch == ascops.platform("host").arch


@dataclass(frozen=True)
class Sampling:
    x: TensorDesc
    offsets: TensorDesc
    geometry: Geometry
    platform: Platform
    whole_windows: bool = False
    """y is [N, Ho, Wo, kH, kW, C], and not the operator's [N, Ho, kH, Wo, kW, C]."""

    def __post_init__(self) -> None:
        require_simt(self.platform)

    @property
    def positions(self) -> int:
        return math.prod(self.offsets.shape[:3])

    @property
    def group_channels(self) -> int:
        return self.x.shape[3] // self.geometry.groups

    def cores(self, items: int) -> int:
        """The cores worth using for `items` independent parts of the work."""
        # A sample and its four pixels, and finding them costs as much as a few channels more.
        tap_bytes = 5 * self.x.dtype.itemsize * (self.group_channels + 16)
        return cores_for(self.platform, items, self.positions * self.geometry.taps * tap_bytes)

    def by_position(self, source: KernelSource, entry: str, across: int) -> Launch:
        """Cores and lines of threads share the positions; each line shares `across` items."""
        cores = self.cores(self.positions)
        most = min(self.platform.max_threads, _MOST_THREADS)
        lines = min(ceil_div(self.positions, cores), most // min(across, _WARP, most))
        width = min(across, most // lines)
        if _WARP < width < across:
            width -= width % _WARP
        return self._launch(source, entry, cores, width, lines, bands=1)

    def by_band(self, source: KernelSource, entry: str, bands: int) -> Launch:
        """Cores share the images' bands, and one line of threads shares the channels."""
        width = min(self.platform.max_threads, _MOST_THREADS, self.group_channels)
        return self._launch(source, entry, self.cores(self.x.shape[0] * bands), width, 1, bands)

    def _launch(
        self, source: KernelSource, entry: str, cores: int, width: int, lines: int, bands: int
    ) -> Launch:
        images, height, image_width, channels = self.x.shape
        _, out_height, out_width, _ = shape = self.offsets.shape
        rows, columns = self.geometry.rows, self.geometry.columns
        window_row = columns.kernel * channels
        tiling = {
            "images": images,
            "offsets_strides": self.offsets.strides or [math.prod(shape[i:]) for i in range(1, 5)],
            "column_step": window_row * (rows.kernel if self.whole_windows else 1),
            "i_step": window_row * (1 if self.whole_windows else out_width),
            "height": height,
            "width": image_width,
            "channels": channels,
            "out_height": out_height,
            "out_width": out_width,
            "kernel_height": rows.kernel,
            "kernel_width": columns.kernel,
            "stride_y": rows.stride,
            "stride_x": columns.stride,
            "dilation_y": rows.dilation,
            "dilation_x": columns.dilation,
            "top": rows.before,
            "left": columns.before,
            "group_channels": self.group_channels,
            "taps": self.geometry.taps,
            "bands": bands,
            "threads_x": width,
            "threads_y": lines,
        }
        return source.launch(
            entry, (self.x.dtype,), tiling, cores=cores, ub_bytes=_UB_BYTES, threads=width * lines
        )
