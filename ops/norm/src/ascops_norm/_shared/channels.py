"""What batch norm and group norm share: their rules, and their passes over the elements."""

import math
from typing import Any

from ascops import DType, Plan, Platform, Shape, ShapeError, drivers
from ascops.shapes import UNKNOWN, UNKNOWN_RANK, same, with_rank
from ascops.tiling import ceil_div
from ascops_norm._shared.steps import Steps, root, source

RANKS = {
    "ND": range(2, 9),
    "NCHW": (4,),
    "NCDHW": (5,),
    "NHWC": (4,),
    "NDHWC": (5,),
    "NC1HWC0": (5,),
}
PLAIN_FORMATS = tuple(RANKS)[:-1]
VARIANTS = ("empty", "channels_first", "channels_last", "split_channels")


def channel_shapes(x: Shape, format: str, **parameters: Shape | None) -> tuple[Shape, Shape]:
    """All that is known of the shapes of x, and of the parameters that are present."""
    vectors = {name: with_rank(name, v, 1) for name, v in parameters.items() if v is not None}
    (channels,) = same(**vectors)
    if x == UNKNOWN_RANK:
        return x, (channels,)
    with_rank(f"{format} x", x, *RANKS[format])
    axis = len(x) - 1 if format.endswith("C") else 1
    size, rule = channels, f"one channel on axis {axis} for each parameter"
    if format == "NC1HWC0":
        if x[4] == 0:
            raise ShapeError(f"C0 must be 1 or more: x is {x}")
        size = UNKNOWN if UNKNOWN in (channels, x[4]) else ceil_div(channels, x[4])
        rule = "C1 = ceil(C / C0), with C the parameters' length"
    if UNKNOWN not in (size, x[axis]) and size != x[axis]:
        received = f"x is {x}, {next(iter(vectors))} is {(channels,)}"
        raise ShapeError(f"{format} x must have {rule}: {received}")
    size = max(size, x[axis])
    return (*x[:axis], size, *x[axis + 1 :]), (channels if format == "NC1HWC0" else size,)


def group_shapes(x: Shape, format: str, groups: int, **parameters: Shape) -> tuple[Shape, ...]:
    """Those of x, of a parameter and of a statistic."""
    x, (channels,) = channel_shapes(x, format, **parameters)
    if channels != UNKNOWN and channels % groups != 0:
        raise ShapeError(
            f"num_groups must divide the channels: num_groups is {groups}, and there are {channels}"
        )
    if 0 in x[1:]:
        raise ShapeError(f"an empty group has no mean: x is {x}")
    return x, (channels,), (UNKNOWN if x == UNKNOWN_RANK else x[0], groups)


def image_layout(shape: Shape, format: str, channels: int) -> drivers.ChannelLayout:
    """Where each image's channels are channels of their own."""
    each, positions = shape[0] * channels, math.prod(shape[1:]) // channels
    if positions == 1:
        return drivers.ChannelLayout(1, 1, 1, each, each)
    if format.endswith("C"):
        return drivers.ChannelLayout(1, shape[0], positions, channels, each)
    return drivers.ChannelLayout(1, each, positions, 1, each)


def plan_groups(
    folder: str, entry: str, images: int, channels: int, groups: int, platform: Platform, **own: Any
) -> Plan:
    """Rows that are groups. A StridedIn is a parameter, which every image reads again."""
    width = channels // groups
    shape, strides = (images * groups, width), drivers.RowStrides(groups, width, 0)
    return drivers.rows(source(folder), entry, (), shape, platform, strides=strides, **own)


class Passes(Steps):
    """Each method adds a pass over the elements. Its keywords bind the kernel's tensors."""

    def __init__(self, platform: Platform, dtype: DType, layout: drivers.ChannelLayout) -> None:
        super().__init__(platform)
        self._dtype, self._layout = dtype, layout
        self.variant = "empty"

    def moments(self, epsilon: float, layout: drivers.ChannelLayout, **tensors: str) -> None:
        self.floats(layout.channels, "deviations")
        own = {"reductions": 5, "root_epsilon": max(epsilon, 0) ** 0.5}
        entry, types = "channel_moments", (self._dtype,)
        plan = drivers.channels(source("batch_norm_v3"), entry, types, layout, self.platform, **own)
        self.add(plan, **tensors)

    def statistics(
        self, size: int, epsilon: float, momentum: float = 0, count: int = 0, **tensors: str | None
    ) -> None:
        """Turns deviations into rstds. The running statistics are absent unless they are bound."""
        plan = self.map(
            "batch_norm_v3",
            "batch_statistics",
            size,
            root_epsilon=root(epsilon),
            momentum=momentum,
            keep=1 - momentum,
            unbiased_momentum=momentum * count / max(count - 1, 1),
        )
        self.add(plan, **{"running_mean": None, "running_var": None, **tensors})

    def normalise(self, **tensors: str) -> None:
        self._add("batch_norm_v3", "normalise", tensors)

    def sums(self, **tensors: str) -> None:
        self._add("batch_norm_grad_v3", "sums", tensors, reductions=2)

    def gradient(self, **tensors: str) -> None:
        self._add("batch_norm_grad_v3", "gradient", tensors)

    def _add(self, folder: str, name: str, tensors: dict[str, str], **own: Any) -> None:
        entry, types = f"channel_{name}", (self._dtype,)
        plan = drivers.channels(source(folder), entry, types, self._layout, self.platform, **own)
        self.variant = plan.variant
        self.add(plan, **tensors)
