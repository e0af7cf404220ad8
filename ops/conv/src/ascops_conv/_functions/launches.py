"""The kernels of `deform_conv2d`, on tensors that no registered operator takes."""

from ascops import (
    FLOAT32,
    FLOATS,
    Attr,
    DType,
    Input,
    Launch,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
)
from ascops.drivers import WindowAxis
from ascops_conv._shared.convolution import Convolution
from ascops_conv._shared.correlation import FORWARD
from ascops_conv._shared.geometry import Geometry
from ascops_conv._shared.relaying import convert, transpose
from ascops_conv._shared.sampling import Sampling, strides_of
from ascops_conv.deformable_offsets.tiling import sample


class _Piece(Operator):
    """DeformableOffsets' kernel, then Conv2DV2's over its samples. `y` is NCHW, and like `masks`.

    `x` and `filter` are NHWC. `shifts` and `masks` are a block of torchvision's `offset` and
    `mask`, and `window` holds its stride, dilation and leading padding. The caller checks them all.
    """

    inputs = (
        Input("x", (FLOAT32,)),
        Input("shifts", FLOATS),
        Input("masks", FLOATS),
        Input("filter", (FLOAT32,)),
        Input("bias", FLOATS, optional=True),
    )
    outputs = (Output("y"),)
    attrs = (Attr("window", tuple, length=6),)

    def infer_shape(
        self, x: Shape, shifts: Shape, masks: Shape, filter: Shape, _: Shape | None
    ) -> tuple[Shape]:
        return ((x[0], filter[0], *shifts[2:]),)

    def infer_dtype(self, x: DType, shifts: DType, *_: DType | None) -> tuple[DType]:
        return (shifts,)

    def reads_strided(self, *_: TensorDesc | None) -> tuple[str, str]:
        return "shifts", "masks"

    def tiling(
        self,
        x: TensorDesc,
        shifts: TensorDesc,
        masks: TensorDesc,
        filter: TensorDesc,
        bias: TensorDesc | None,
        *,
        platform: Platform,
        window: Shape,
    ) -> Plan:
        kernel = filter.shape[1:3]
        taps, images, pixels = kernel[0] * kernel[1], x.shape[0], masks.shape[2] * masks.shape[3]
        # No kernel reads the padding after the image.
        steps = window[:2], window[2:4], window[4:], (0, 0)
        geometry = Geometry(kernel, *steps, masks.shape[1] // taps)
        (n, c, h, w), m = strides_of(shifts), strides_of(masks)
        planes = [(c, n, h, w, 2 * c), (0, n, h, w, 2 * c), (0, m[0], m[2], m[3], m[1])]
        sampling = Sampling(x, masks.shape[2:], planes, geometry, platform, whole_windows=True)
        samples = TensorDesc((images, pixels, taps, x.shape[3]), FLOAT32)
        gather = sample(sampling, FLOAT32, masks.dtype, FLOAT32).bind(y="samples")
        product = _multiply(samples.shape, filter.shape, bias is not None, masks.dtype, platform)
        scratch = {"samples": samples}
        if bias is not None and bias.dtype != FLOAT32:
            widen = convert(bias.size, bias.dtype, FLOAT32, platform)
            parts = widen.bind(source="bias", target="wide"), product.bind(bias="wide")
            product = Plan.chain("product", *parts)
            scratch["wide"] = TensorDesc(bias.shape, FLOAT32)
        return Plan.chain("piece", gather, product, scratch=scratch)


def _multiply(
    samples: Shape, filter: Shape, has_bias: bool, dtype: DType, platform: Platform
) -> Plan:
    """`samples` by `filter` into `y`. Only `host`'s cube can store any plane of NCHW by itself."""
    convolution = _over_samples(samples, filter)
    product = FORWARD.on_the_cube(convolution, FLOAT32, has_bias, platform, platform.is_host)
    sums = TensorDesc((*samples[:2], filter[0]), FLOAT32)
    planes = "y" if dtype == FLOAT32 else "planes"
    parts: list[Plan | Launch] = []
    scratch = {}
    if platform.is_host:
        parts += [product.bind(x="samples", y=planes)]
    else:
        turning = transpose((samples[0], samples[1], filter[0]), FLOAT32, platform)
        parts += [product.bind(x="samples", y="sums"), turning.bind(source="sums", target=planes)]
        scratch["sums"] = sums
    if dtype != FLOAT32:
        parts += [convert(sums.size, FLOAT32, dtype, platform).bind(source=planes, target="y")]
        scratch[planes] = sums
    return Plan.chain("product", *parts, scratch=scratch)


def _over_samples(samples: Shape, filter: Shape) -> Convolution:
    """The filter covers a pixel's taps. Unless groups lie between, they are one row of channels."""
    images, pixels, taps, channels = samples
    groups, down = channels // filter[3], WindowAxis(pixels, 1, 1, 1, 0, 0, pixels)
    if groups == 1:
        taps, channels = 1, taps * channels
    across = WindowAxis(taps, taps, 1, 1, 0, 0, 1)
    return Convolution(images, channels, filter[0], groups, down, across, True, "NHWC")


class _ChannelsLast(Operator):
    """A float32 NHWC copy of an NCHW tensor."""

    inputs = (Input("source", FLOATS),)
    outputs = (Output("target"),)

    def infer_shape(self, source: Shape) -> tuple[Shape]:
        return ((source[0], *source[2:], source[1]),)

    def infer_dtype(self, source: DType) -> tuple[DType]:
        return (FLOAT32,)

    def tiling(self, source: TensorDesc, *, platform: Platform) -> Plan:
        n, c, h, w = source.shape
        moving = transpose((n, c, h * w), source.dtype, platform)
        if source.dtype == FLOAT32:
            return Plan("moved", (moving,))
        widening = convert(source.size, source.dtype, FLOAT32, platform).bind(source="moved")
        scratch = {"moved": TensorDesc(source.shape, source.dtype)}
        return Plan.chain("widened", moving.bind(target="moved"), widening, scratch=scratch)


PIECE, CHANNELS_LAST = _Piece(), _ChannelsLast()
