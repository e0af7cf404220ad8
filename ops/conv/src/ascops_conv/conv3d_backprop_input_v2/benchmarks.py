from typing import Any

from ascops import FLOAT32, Array, DType
from ascops_conv import conv_transpose2d
from ascops_conv._shared.networks import (
    HEADLINE,
    RESNET,
    Layer,
    as_ours,
    changing_lengths,
    channels_second,
    layer_cases,
)
from ascops_devkit.bench import Benchmark, torch_eager

_UPSAMPLING = [Layer(64, 64, 128, 4, 2), Layer(256, 16, 512, 4, 2), Layer(64, 112, 128, 2, 2)]
"""Two of DCGAN's and one of U-Net's, as the convolutions that they transpose."""


def _transposed(layer: Layer, dtype: DType, order: str) -> Benchmark:
    (_, weight, x), window = layer.operands(dtype, order), layer.window

    def ours(x: Array, weight: Array) -> Array:
        return conv_transpose2d(x, weight, format=order, **window)

    def theirs(torch: Any, x: Any, weight: Any) -> Any:
        return torch.nn.functional.conv_transpose2d(x, weight, **window)

    peer = torch_eager(theirs, inputs=channels_second(order, x, weight), result=as_ours(order))
    return Benchmark((x, weight), ours, [peer])


def scaled(times: int) -> Benchmark:
    return _transposed(HEADLINE._replace(batch=16 * times), FLOAT32, "NCHW")


CASES = layer_cases(_transposed, _UPSAMPLING[:1])
SWEEP = layer_cases(_transposed, [*_UPSAMPLING, *RESNET[1:3]], orders=("NCHW", "NHWC"))
SWEEP |= changing_lengths(_transposed)
