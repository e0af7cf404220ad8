from dataclasses import replace

from ascops import FLOAT32, DType, Launch, Plan, Platform, TensorDesc
from ascops.drivers import WindowAxis
from ascops.tiling import ceil_div
from ascops_conv._depthwise import tiling as depthwise
from ascops_conv._shared.convolution import Convolution
from ascops_conv._shared.correlation import Pitches, can_turn, with_long_rows
from ascops_conv._shared.relaying import MOST_COPY_BYTES, transpose
from ascops_conv.conv3d_backprop_filter_v2.blocking import blocking
from ascops_conv.conv3d_backprop_filter_v2.relay import SOURCE, Parts, relay, tile_floats

VARIANTS = ("zeros", "direct", "in_parts", "folded", "depthwise")


def plan(c: Convolution, dtype: DType, platform: Platform, result: DType = FLOAT32) -> Plan:
    """`result` is float32 or `dtype`."""
    taps = c.height.kernel * c.width.kernel
    if c.batch == 0:
        nothing = Parts(0, c.filters, c.group_channels, taps, strip=8)
        return Plan("zeros", (relay(nothing, c.filter_format, result, platform),))
    if sums := depthwise.filter_gradient(c, dtype, platform):
        # The filters are laid out as the channels of a single one would be.
        parts = Parts(sums.parts, 1, c.filters, taps, sums.lanes)
        last = relay(parts, "NHWC" if c.filter_format == "HWCN" else "NCHW", result, platform)
        return Plan("depthwise", (sums.launch, last), parts.nbytes)

    parts = Parts(1, c.filters, c.group_channels, taps, strip=32 // dtype.itemsize)
    folded = parts._replace(folded=c.width.kernel)
    if _may_fold(c, folded, platform):
        products = _Products(c, dtype, platform, folds=True)
        if products.cut.taps == (c.group_channels, c.width.kernel):
            return products.in_parts("folded", folded, result)
    products = _Products(c, dtype, platform, folds=False)
    rounds, cut = result != FLOAT32, products.cut
    once = cut.one_run and products.images == c.batch
    if taps == cut.parts == 1 and c.filter_format != "HWCN" and (once or not rounds):
        launches = products.launches("y", c.group_channels, rounds)
        return Plan("direct", launches, scratch=products.scratch)
    return products.in_parts("in_parts", parts, result)


def _may_fold(c: Convolution, parts: Parts, platform: Platform) -> bool:
    """Whether the height's taps fill a strip better than the channels, and can take their place."""
    h = c.height
    return (
        can_turn(platform)
        and c.group_channels < h.kernel <= parts.strip
        and c.group_channels * c.width.kernel > 1
        and h.dilation == 1
        and max(h.before, h.after) < h.kernel  # Each output reads a row,
        and _top_rows(h) < h.outputs  # and some read no padding above it.
        and parts.filter_floats <= tile_floats(platform)
    )


def _top_rows(height: WindowAxis) -> int:
    return ceil_div(height.before, height.stride)


class _Products:
    """The launches on the cube.

    Folding needs x with its channels first. A cube that cannot turn a matrix as it loads it needs
    x with its channels last, and out_backprop with its channels first. A tensor that lies otherwise
    is transposed, a few images at a time.
    """

    def __init__(self, c: Convolution, dtype: DType, platform: Platform, folds: bool) -> None:
        self.c, self.dtype, self.platform, self.folds = c, dtype, platform, folds
        last, turns = c.channels_last, can_turn(platform)
        self.x_last, self.out_last = (last and not folds, last) if turns else (True, False)
        h, w = c.height, c.width
        if self.x_last != last:
            self.copied, matrix = "x", (c.channels, h.size * w.size)
        else:
            self.copied, matrix = "out_backprop", (c.filters, h.outputs * w.outputs)
        self.matrix = matrix[::-1] if last else matrix
        self.images = c.batch
        self.scratch: dict[str, TensorDesc] = {}
        if not self.x_last == self.out_last == last:
            elements = matrix[0] * matrix[1]
            self.images = max(1, min(c.batch, MOST_COPY_BYTES // (elements * dtype.itemsize)))
            self.scratch["turned"] = TensorDesc((self.images, elements), dtype)
        # The top rows must all lie in the last part, and not at its start.
        parts = h.outputs // (_top_rows(h) + 1) if folds else platform.cube_cores
        self.cut = blocking(self._seen(self.images), dtype, self.x_last, parts, platform)

    def in_parts(self, variant: str, parts: Parts, result: DType) -> Plan:
        parts = parts._replace(parts=self.cut.parts)
        launches = self.launches("workspace", parts.filter_floats, rounds=False)
        last = relay(parts, self.c.filter_format, result, self.platform)
        return Plan(variant, (*launches, last), parts.nbytes, scratch=self.scratch)

    def launches(self, sums: str, filter_pitch: int, rounds: bool) -> tuple[Launch, ...]:
        if not self.scratch:
            return (self._launch(0, self.images, filter_pitch, rounds).bind(sums=sums),)
        launches = []
        for piece in range(ceil_div(self.c.batch, self.images)):
            at = piece * self.images
            images, (rows, columns) = min(self.images, self.c.batch - at), self.matrix
            starts = at * rows * columns, 0
            turn = transpose((images, rows, columns), self.dtype, self.platform, starts)
            multiply = self._launch(at, images, filter_pitch, rounds)
            launches += [
                turn.bind(source=self.copied, target="turned"),
                multiply.bind(sums=sums, **{self.copied: "turned"}),
            ]
        return tuple(launches)

    def _seen(self, images: int) -> Convolution:
        """So many images, as the kernel sees them."""
        c = replace(self.c, batch=images)
        if not self.folds:
            return with_long_rows(c, images if self.x_last and self.out_last else 1)
        h, planes = c.height, c.group_channels
        height = WindowAxis(planes, planes, 1, 1, 0, 0, 1)
        return replace(c, batch=images * h.outputs, channels=c.groups * h.kernel, height=height)

    def _launch(self, first: int, images: int, filter_pitch: int, rounds: bool) -> Launch:
        c, cut = self._seen(images), self.cut
        axes, stored = (c.height, c.width), self.c if self.folds else c
        h, w = stored.height, stored.width
        x = Pitches.of(self.x_last, c.groups, stored.group_channels, h.size, w.size)
        if self.folds:
            x = x._replace(row=x.channel, channel=x.row)
        fields = {
            **cut.buffers._asdict(),
            **c.window_fields,
            "fold_rows": h.outputs * self.folds,
            "fold_height": h.size,
            "fold_stride": h.stride,
            "fold_before": h.before,
            "x_pitch": x,
            "y_pitch": Pitches.of(self.out_last, c.groups, c.group_filters, h.outputs, w.outputs),
            "filter_pitch": filter_pitch,
            "first_image": (0, first) if self.copied == "x" else (first, 0),
            "images": c.batch,
            "groups": c.groups,
            "channels": c.group_channels,
            "filters": c.group_filters,
            "x_size": [axis.size for axis in axes],
            "y_size": [axis.outputs for axis in axes],
            "tile": cut.tile,
            "block_filters": cut.filters,
            "block_channels": cut.channels,
            "block_taps": cut.taps,
            "parts": cut.parts,
            "run": cut.run,
            "adds": first > 0,
            "rounds": rounds,
        }
        needs = cut.buffers.needs(self.dtype)
        entry = "filter_gradient_products"
        return SOURCE.launch(entry, (self.dtype,), fields, cores=cut.cores, cube=needs)
