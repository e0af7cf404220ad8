"""Drawn convolutions, for the three operators' cases."""

from typing import Any, NamedTuple

from ascops import Shape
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
    plain = d.chance(0.4)
    sizes, strides, dilations, before, after = zip(
        *(_axis(d, *each, plain) for each in zip(outputs, kernel, strict=True)), strict=True
    )
    order = d.choice(data_formats)
    attrs = {"data_format": order, "filter_format": d.choice(("AUTO", *filter_formats))}

    def laid(order: str, *nchw: int) -> Shape:
        return tuple(dict(zip("NCHW", nchw, strict=True)).get(axis, 1) for axis in order)

    return Drawn(
        laid(order, images, groups * channels, *sizes),
        laid(filter_order(**attrs), groups * filters, channels, *kernel),
        laid(order, images, groups * filters, *outputs),
        {
            "strides": laid(order, 1, 1, *strides),
            "pads": (0, 0) * ("D" in order) + (before[0], after[0], before[1], after[1]),
            "dilations": laid(order, 1, 1, *dilations),
            "groups": groups,
            **attrs,
        },
    )


def gradients_convolution(d: Draw) -> Drawn:
    return convolution(d, ("NCDHW", "NDHWC"), ("NCDHW", "NDHWC", "DHWCN"))


def _axis(d: Draw, outputs: int, kernel: int, plain: bool) -> tuple[int, int, int, int, int]:
    """A size, stride, dilation and two pads that give this many outputs."""
    if plain:  # As most layers are.
        return outputs, 1, 1, (kernel - 1) // 2, kernel // 2
    stride = d.choice((1, 2, 3, 5), weights=(4, 4, 1, 1))
    dilation = d.choice((1, 2, 3), weights=(6, 2, 1))
    padded = (outputs - 1) * stride + dilation * (kernel - 1) + 1 + d.integer(0, stride - 1)
    before = d.integer(0, min(4, padded - 1))
    after = d.integer(0, min(4, padded - 1 - before))
    return padded - before - after, stride, dilation, before, after
