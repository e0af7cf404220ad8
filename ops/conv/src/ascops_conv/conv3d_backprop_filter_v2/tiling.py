from dataclasses import replace

from ascops import FLOAT32, DType, Launch, Plan, Platform, TensorDesc
from ascops_conv._depthwise import tiling as depthwise
from ascops_conv._shared.convolution import Convolution
from ascops_conv._shared.correlation import can_turn, with_long_rows
from ascops_conv._shared.relaying import MOST_COPY_BYTES, transpose
from ascops_conv.conv3d_backprop_filter_v2.blocking import Blocking, blocking
from ascops_conv.conv3d_backprop_filter_v2.relay import SOURCE, Parts, relay

VARIANTS = ("zeros", "direct", "in_parts", depthwise.VARIANT)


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
        return Plan(depthwise.VARIANT, (sums.launch, last), parts.nbytes)

    products = _Products(c, dtype, platform)
    cut = products.cut
    parts = Parts(cut.parts, c.filters, c.group_channels, taps, strip=32 // dtype.itemsize)
    rounds = result != FLOAT32
    once = cut.one_run and products.images == c.batch
    if taps == cut.parts == 1 and c.filter_format != "HWCN" and (once or not rounds):
        launches = products.launches("y", c.group_channels, rounds)
        return Plan("direct", launches, scratch=products.scratch)
    launches = products.launches("workspace", parts.filter_floats, rounds=False)
    last = relay(parts, c.filter_format, result, platform)
    return Plan("in_parts", (*launches, last), parts.nbytes, scratch=products.scratch)


class _Products:
    """The launches on the cube.

    A cube that cannot turn a matrix as it loads it needs x with its channels last and out_backprop
    with its channels first. So one of them is transposed, a few images at a time.
    """

    def __init__(self, c: Convolution, dtype: DType, platform: Platform) -> None:
        self.c, self.dtype, self.platform = c, dtype, platform
        self.x_last = self.out_last = c.channels_last
        self.images = c.batch
        self.scratch: dict[str, TensorDesc] = {}
        if not can_turn(platform):
            self.x_last, self.out_last = True, False
            h, w = c.height, c.width
            x, out = (c.channels, h.size * w.size), (h.outputs * w.outputs, c.filters)
            self.copied, self.matrix = ("out_backprop", out) if c.channels_last else ("x", x)
            elements = self.matrix[0] * self.matrix[1]
            self.images = max(1, min(c.batch, MOST_COPY_BYTES // (elements * dtype.itemsize)))
            self.scratch["turned"] = TensorDesc((self.images, elements), dtype)
        self.cut = blocking(self._joined(self.images), dtype, self.x_last, platform)

    def launches(self, sums: str, filter_pitch: int, rounds: bool) -> tuple[Launch, ...]:
        if not self.scratch:
            return (self._launch(0, self.cut, filter_pitch, rounds).bind(sums=sums),)
        launches = []
        for at in range(0, self.c.batch, self.images):
            shape = (min(self.images, self.c.batch - at), *self.matrix)
            turn = transpose(shape, self.dtype, self.platform, (at * shape[1] * shape[2], 0))
            multiply = self._launch(at, self.cut, filter_pitch, rounds)
            launches += [
                turn.bind(source=self.copied, target="turned"),
                multiply.bind(sums=sums, **{self.copied: "turned"}),
            ]
        return tuple(launches)

    def _joined(self, images: int) -> Convolution:
        last = self.x_last and self.out_last
        return with_long_rows(replace(self.c, batch=images), images if last else 1)

    def _launch(self, first: int, cut: Blocking, filter_pitch: int, rounds: bool) -> Launch:
        """For the images from `first` on."""
        c = self._joined(min(self.images, self.c.batch - first) if self.scratch else self.images)
        axes = h, w = c.height, c.width
        skipped = {"x": first, "out_backprop": first}
        if self.scratch:
            skipped[self.copied] = 0
        fields = {
            **cut.buffers._asdict(),
            "x_pitch": _pitches(self.x_last, c.channels, h.size, w.size),
            "out_pitch": _pitches(self.out_last, c.filters, h.outputs, w.outputs),
            "filter_pitch": filter_pitch,
            "first_image": tuple(skipped.values()),
            "images": c.batch,
            "groups": c.groups,
            "channels": c.group_channels,
            "filters": c.group_filters,
            "x_size": [axis.size for axis in axes],
            "out_size": [axis.outputs for axis in axes],
            "taps": [axis.kernel for axis in axes],
            "stride": [axis.stride for axis in axes],
            "dilation": [axis.dilation for axis in axes],
            "before": [axis.before for axis in axes],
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


def _pitches(last: bool, channels: int, height: int, width: int) -> tuple[int, int, int, int]:
    image = channels * height * width
    return (width * channels, channels, 1, image) if last else (width, 1, height * width, image)
