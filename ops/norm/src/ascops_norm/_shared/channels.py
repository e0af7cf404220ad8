"""What batch norm and group norm share: their rules, and their passes over the elements."""

import math
from typing import Any

from ascops import Platform, Shape, ShapeError, TensorDesc, drivers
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


class Passes(Steps):
    """Each method adds a kernel that passes over the elements. Its keywords bind the tensors."""

    def __init__(
        self, platform: Platform, x: TensorDesc, format: str, channels: int, groups: int = 0
    ) -> None:
        """With groups, each image's channels are channels of their own."""
        super().__init__(platform)
        self.layout = drivers.channel_layout(x.shape, format, channels)
        self.variant, self._dtype, self._grouping = "empty", x.dtype, {}
        if groups:
            each, width = x.shape[0] * channels, self.layout.width
            positions = math.prod(x.shape[1:]) // channels
            self.layout = drivers.ChannelLayout(1, each // width, positions, width, each)
            self._grouping = {"group_size": channels // groups, "period": channels}

    def normalise(
        self, epsilon: float, momentum: float = 0, count: int = 0, **tensors: str | None
    ) -> None:
        """The running statistics are absent unless they are bound."""
        self.channels(
            "batch_norm_v3",
            "normalise",
            {"running_mean": None, "running_var": None, **tensors},
            reductions=5,
            root_epsilon=root(epsilon),
            momentum=momentum,
            keep=1 - momentum,
            unbiased_momentum=momentum * count / max(count - 1, 1),
        )

    def gradient(self, **tensors: str | None) -> None:
        self.channels("batch_norm_grad_v3", "normalise_grad", tensors, reductions=2, pools=2)

    def channels(self, folder: str, entry: str, tensors: dict[str, str | None], **own: Any) -> None:
        types, own = (self._dtype,), own | self._grouping
        plan = drivers.channels(source(folder), entry, types, self.layout, self.platform, **own)
        self.variant = plan.variant
        self.add(plan, **tensors)
