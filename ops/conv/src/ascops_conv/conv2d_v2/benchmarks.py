from typing import Any

from ascops import FLOAT32, Array, DType
from ascops_conv import conv2d
from ascops_conv._shared.networks import (
    HEADLINE,
    Layer,
    as_ours,
    channels_second,
    layer_cases,
    swept,
)
from ascops_devkit.bench import Benchmark, onnx_runtime, torch_eager


def _forward(layer: Layer, dtype: DType, order: str) -> Benchmark:
    (x, weight, _), window = layer.operands(dtype, order), layer.window

    def ours(x: Array, weight: Array) -> Array:
        return conv2d(x, weight, format=order, **window)

    def theirs(torch: Any, x: Any, weight: Any) -> Any:
        return torch.nn.functional.conv2d(x, weight, **window)

    peers = [torch_eager(theirs, inputs=channels_second(order, x, weight), result=as_ours(order))]
    if order == "NCHW" and dtype == FLOAT32:
        last = channels_second("NHWC", *(each.transpose(0, 2, 3, 1).copy() for each in (x, weight)))
        attributes = {
            "strides": window["stride"],
            "pads": window["padding"] * 2,
            "dilations": window["dilation"],
            "group": layer.groups,
        }
        peers += [
            torch_eager(theirs, name="torch.channels_last", inputs=last),
            onnx_runtime("Conv", attributes, constants=[1]),
        ]
    return Benchmark((x, weight), ours, peers)


def scaled(times: int) -> Benchmark:
    return _forward(HEADLINE._replace(batch=16 * times), FLOAT32, "NCHW")


CASES = layer_cases(_forward, [HEADLINE], "resnet")
SWEEP = swept(_forward)
