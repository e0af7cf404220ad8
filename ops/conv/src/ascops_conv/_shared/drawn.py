"""Drawn convolutions, for the operators' cases."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ascops import Shape
from ascops_conv._shared.convolution import laid
from ascops_conv._shared.taps import filter_order
from ascops_devkit.testing import Draw

_MOST_PRODUCTS = 200
"""For each element of the budget."""


class Drawn(NamedTuple):
    x: Shape
    filter: Shape
    y: Shape
    attrs: dict[str, Any]


def convolution(d: Draw, data_formats: tuple[str, str], filter_formats: tuple[str, ...]) -> Drawn:
    kernel = d.choice(
        ((1, 1), (3, 3), (1, 3), (2, 1), (5, 4), (7, 7), (1, 19)), weights=(5, 6, 2, 2, 1, 1, 1)
    )
    taps = kernel[0] * kernel[1]
    if d.chance(0.25):  # Depthwise.
        groups, channels, filters = d.size(80), 1, d.choice((1, 2, 3), weights=(6, 1, 1))
    else:
        groups = d.choice((1, 2, 3), weights=(6, 1, 1))
        most = max(4, d.budget // (taps * groups))
        channels = d.size(min(600, most), edges=(3,))
        filters = d.size(min(300, max(2, most // channels)))
    widest = groups * max(channels, filters)
    work = _MOST_PRODUCTS * d.budget // (groups * channels * filters * taps)
    positions = d.size(max(4, min(d.budget // widest, work)), least=0)
    images, *outputs = d.shape(positions, 3) if positions else (0, 2, 3)
    sizes, strides, dilations, pads = window(d, outputs, kernel, plain=d.chance(0.4))
    order = d.choice(data_formats)
    attrs = {"data_format": order, "filter_format": d.choice(("AUTO", *filter_formats))}
    return Drawn(
        laid(order, images, groups * channels, *sizes),
        laid(filter_order(**attrs), groups * filters, channels, *kernel),
        laid(order, images, groups * filters, *outputs),
        {
            "strides": laid(order, 1, 1, *strides),
            "pads": (0, 0) * ("D" in order) + pads,
            "dilations": laid(order, 1, 1, *dilations),
            "groups": groups,
            **attrs,
        },
    )


def gradients_convolution(d: Draw) -> Drawn:
    return convolution(d, ("NCDHW", "NDHWC"), ("NCDHW", "NDHWC", "DHWCN"))


def window(d: Draw, outputs: Sequence[int], kernel: Shape, plain: bool = False) -> list[Shape]:
    """The sizes, strides, dilations and four pads that give so many outputs."""
    down, across = (_axis(d, *each, plain) for each in zip(outputs, kernel, strict=True))
    return [*zip(down[:3], across[:3], strict=True), down[3:] + across[3:]]


def _axis(d: Draw, outputs: int, kernel: int, plain: bool) -> Shape:
    if plain:  # As most layers are.
        return outputs, 1, 1, (kernel - 1) // 2, kernel // 2
    stride = d.choice((1, 2, 3, 5), weights=(4, 4, 1, 1))
    dilation = d.choice((1, 2, 3), weights=(6, 2, 1))
    padded = (outputs - 1) * stride + dilation * (kernel - 1) + 1 + d.integer(0, stride - 1)
    before = d.integer(0, min(4, padded - 1))
    after = d.integer(0, min(4, padded - 1 - before))
    return padded - before - after, stride, dilation, before, after
