"""Layers of real networks, for the benchmarks."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ascops import FLOATS, Array, DType, Shape
from ascops_devkit.bench import Benchmark, normal, small_calls


class Layer(NamedTuple):
    """Its padding keeps the size, but for the stride."""

    channels: int
    side: int
    filters: int
    kernel: int
    stride: int = 1
    groups: int = 1
    dilation: int = 1
    batch: int = 8
    line: bool = False
    """Whether the image is one row, as conv1d's is."""

    @property
    def pad(self) -> int:
        return self.dilation * (self.kernel - 1) // 2

    @property
    def window(self) -> dict[str, Any]:
        """PyTorch's arguments."""
        steps = {"stride": self.stride, "padding": self.pad, "dilation": self.dilation}
        first = {"padding": 0, "stride": 1, "dilation": 1} if self.line else steps
        return {name: (first[name], steps[name]) for name in steps} | {"groups": self.groups}

    def operands(self, dtype: DType, order: str) -> tuple[Array, Array, Array]:
        """The input, the weight and the result's gradient."""
        outputs = (self.side + 2 * self.pad - self.dilation * (self.kernel - 1) - 1) // self.stride
        arrays: list[Array] = []
        for n, c, side in (
            (self.batch, self.channels, self.side),
            (self.filters, self.channels // self.groups, self.kernel),
            (self.batch, self.filters, outputs + 1),
        ):
            sizes = {"N": n, "C": c, "H": 1 if self.line else side, "W": side}
            arrays.append(normal(tuple(map(sizes.__getitem__, order)), dtype, seed=len(arrays)))
        return arrays[0], arrays[1], arrays[2]

    def name(self) -> str:
        rows, high = (1, 1) if self.line else (self.side, self.kernel)
        notes = {"stride": self.stride, "groups": self.groups, "dilation": self.dilation}
        rest = "".join(f" {note}={value}" for note, value in notes.items() if value > 1)
        shape = f"{self.batch}x{self.channels}x{rows}x{self.side}"
        return f"{shape} {high}x{self.kernel} filters={self.filters}{rest}"


def _stage(width: int, side: int) -> list[Layer]:
    """Of ResNet-50 after its first: a block that halves the image, and then the others."""
    return [
        Layer(2 * width, 2 * side, width, 1),
        Layer(width, 2 * side, width, 3, 2),
        Layer(width, side, 4 * width, 1),
        Layer(2 * width, 2 * side, 4 * width, 1, 2),
        Layer(4 * width, side, width, 1),
        Layer(width, side, width, 3),
    ]


HEADLINE = Layer(64, 56, 64, 3)
RESNET = [
    *(Layer(3, 224, 64, 7, 2), Layer(64, 56, 64, 1), HEADLINE),
    *(Layer(64, 56, 256, 1), Layer(256, 56, 64, 1)),
    *_stage(128, 28),
    *_stage(256, 14),
    *_stage(512, 7),
]
"""The distinct convolutions of ResNet-50."""
MOBILENET = [
    Layer(32 << i, 112 >> max(0, i - 1), 32 << i, 3, stride, groups=32 << i)
    for i in range(6)
    for stride in (1, 2)
    if (i, stride) not in ((0, 2), (1, 1), (5, 2))
]
"""The distinct depthwise ones of MobileNet."""
OTHERS = [
    Layer(16, 8, 16, 3, batch=1),
    Layer(37, 23, 19, 3, batch=3),
    Layer(256, 28, 256, 3, groups=32),  # ResNeXt's.
    Layer(256, 28, 256, 3, dilation=2, batch=2),  # DeepLab's.
    Layer(192, 28, 192, 7, groups=192),  # ConvNeXt's.
    Layer(80, 3000, 384, 3, batch=1, line=True),  # Whisper's.
    Layer(512, 1600, 512, 3, 2, batch=1, line=True),  # wav2vec 2.0's.
]


def layer_cases(
    benchmark: Callable[[Layer, DType, str], Benchmark],
    layers: Iterable[Layer],
    note: str = "",
    dtypes: Sequence[DType] = FLOATS[:1],
    orders: Sequence[str] = ("NCHW",),
) -> dict[str, Callable[[], Benchmark]]:
    return {
        f"{layer.name()} {dtype} {order} {note}".strip(): partial(benchmark, layer, dtype, order)
        for layer in layers
        for dtype in dtypes
        for order in orders
    }


def swept(
    benchmark: Callable[[Layer, DType, str], Benchmark], note: str = ""
) -> dict[str, Callable[[], Benchmark]]:
    """PyTorch may take seconds for a large layer in 16 bits, so only small ones have them."""
    both = ("NCHW", "NHWC")
    return {
        **layer_cases(benchmark, RESNET, f"resnet {note}", orders=both),
        **layer_cases(benchmark, MOBILENET, f"mobilenet {note}", orders=both),
        **layer_cases(benchmark, OTHERS, note),
        **layer_cases(benchmark, [*OTHERS[:2], MOBILENET[-1]], note, FLOATS[1:]),
        **changing_lengths(benchmark, note),
    }


def changing_lengths(
    benchmark: Callable[[Layer, DType, str], Benchmark], note: str = ""
) -> dict[str, Callable[[], Any]]:
    """A stream through one small layer of a speech model."""

    def line(shape: Shape, dtype: DType) -> Benchmark:
        batch, channels, _, length = shape
        return benchmark(
            Layer(channels, length, channels, 3, batch=batch, line=True), dtype, "NCHW"
        )

    return small_calls(line, (1, 16, 1, None), note=note)


def channels_second(order: str, *arrays: Array) -> list[Array]:
    """Views, which PyTorch takes for channels-last tensors."""
    return [each.transpose(0, 3, 1, 2) if order == "NHWC" else each for each in arrays]


def as_ours(order: str) -> Callable[..., Any]:
    """The way back, for a peer's results."""
    axes = ["NCHW".index(axis) for axis in order]
    return lambda *arrays: tuple(a.transpose(axes) if a.ndim == 4 else a for a in arrays)
