"""A layer's whole share of a training step: the convolution and both its gradients."""

from typing import Any

from ascops import FLOAT32, Array, DType
from ascops_conv import conv2d
from ascops_conv._functions.gradients import filter_gradient, input_gradient
from ascops_conv._functions.layers import attributes
from ascops_conv._shared.networks import (
    HEADLINE,
    Layer,
    as_ours,
    channels_second,
    layer_cases,
    swept,
)
from ascops_devkit.bench import Benchmark, torch_eager


def _trained(layer: Layer, dtype: DType, order: str) -> Benchmark:
    inputs, window = layer.operands(dtype, order), layer.window
    attrs = attributes(2, *window.values(), order, order)

    def ours(x: Array, weight: Array, dy: Array) -> tuple[Array, ...]:
        y = conv2d(x, weight, format=order, **window)
        dx = input_gradient(x.shape, weight, dy, None, attrs)
        return y, dx, filter_gradient(x, weight.shape, dy, attrs)

    def theirs(torch: Any, x: Any, weight: Any, dy: Any) -> tuple[Any, ...]:
        y = torch.nn.functional.conv2d(x, weight, **window)
        wanted = {"transposed": False, "output_padding": (0, 0), "output_mask": (True, True, False)}
        return y, *torch.ops.aten.convolution_backward(dy, x, weight, None, **window, **wanted)[:2]

    peer = torch_eager(theirs, inputs=channels_second(order, *inputs), result=as_ours(order))
    return Benchmark(inputs, ours, [peer])


def scaled(times: int) -> Benchmark:
    return _trained(HEADLINE._replace(batch=16 * times), FLOAT32, "NCHW")


CASES = layer_cases(_trained, [HEADLINE], "resnet with gradients")
SWEEP = swept(_trained, "with gradients")
