"""PyTorch's arguments for a convolution, as Conv2DV2's attributes. They serve tensors too."""

import functools
import re
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ascops import ArgumentError, AscopsError, Attr, Shape, ShapeError
from ascops.front import KindCache, is_integer, kinds, named, shown
from ascops_conv._shared.convolution import MOST_DILATION, MOST_PAD, MOST_STRIDE, laid

P = ParamSpec("P")
R = TypeVar("R")

Steps = int | tuple[int, ...]
Attrs = dict[str, Any]

_PAD_MODES = {"same": "SAME_UPPER", "valid": "VALID"}
_KNOWN = KindCache[Attrs]()


def in_own_words(**names: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`named`, which also puts the function's names for the operators' tensors in its errors."""
    pattern = re.compile(rf"\b({'|'.join(names)})\b")

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return function(*args, **kwargs)
            except AscopsError as error:
                error.args = (pattern.sub(lambda found: names[found[0]], str(error.args[0])),)
                raise

        return named(wrapper)

    return decorate


def attributes(rank: int, *arguments: Any) -> Attrs:
    """From the stride, padding, dilation, groups, data format and filter format.

    With a `rank` of 1 they are for images of one row. Callers must not change the result.
    """
    key = kinds((), (), (rank, *arguments))
    return _KNOWN.get(key) or _KNOWN.keep(key, _attributes(rank, *arguments))


def _attributes(
    rank: int, stride: Any, padding: Any, dilation: Any, groups: Any, order: str, filters: str
) -> Attrs:
    strides = _pair("stride", stride, rank, 1, MOST_STRIDE)
    dilations = _pair("dilation", dilation, rank, 1, MOST_DILATION)
    mode, (top, left) = "SPECIFIC", (0, 0)
    if not isinstance(padding, str):
        top, left = _pair("padding", padding, rank, 0, MOST_PAD)
    elif padding in _PAD_MODES and (padding == "valid" or strides == (1, 1)):
        mode = _PAD_MODES[padding]
    else:
        raise ArgumentError(
            f"padding must be sizes, 'valid' or, with a stride of 1, 'same': "
            f"padding is {shown(padding)}, stride is {shown(stride)}"
        )
    return {
        "strides": laid(order, 1, 1, *strides),
        "pads": (top, top, left, left),
        "dilations": laid(order, 1, 1, *dilations),
        "groups": Attr("groups", int, minimum=1).check(groups),
        "data_format": order,
        "pad_mode": mode,
        "filter_format": filters,
    }


def transposed_shape(
    input: Shape, weight: Shape, output_padding: Any, attrs: Attrs
) -> tuple[Shape, Attrs]:
    """A transposed convolution's result, and the attributes that convolve that into `input`.

    An output padding of a whole stride would add a window, so it comes off the trailing pad, which
    may become negative.
    """
    order, filters = attrs["data_format"], attrs["filter_format"]
    if attrs["pad_mode"] != "SPECIFIC":
        raise ArgumentError("padding must be an int or two of them: it is a str")
    for name, shape in (("input", input), ("weight", weight)):
        if len(shape) != 4 or 0 in shape[1:]:
            raise ShapeError(f"{name} must have rank 4, and 0 only on N: {name} is {shape}")
    if input[order.index("C")] != weight[0] or weight[0] % attrs["groups"] or not weight[0]:
        raise ShapeError(
            f"input must have as many channels as weight has rows, a positive multiple of groups: "
            f"input is {input} as {order}, weight is {weight}, groups is {attrs['groups']}"
        )
    sizes, pads = [], []
    extras = _pair("output_padding", output_padding, 2, 0, MOST_DILATION)
    for axis, pad, extra in zip("HW", attrs["pads"][::2], extras, strict=True):
        at = order.index(axis)
        stride, dilation = attrs["strides"][at], attrs["dilations"][at]
        if extra >= max(stride, dilation):
            raise ArgumentError(
                f"output_padding must be less than the stride or the dilation: "
                f"it is {extra} along {axis}, where they are {stride} and {dilation}"
            )
        reach = dilation * (weight[filters.index(axis)] - 1) + 1
        sizes.append((input[at] - 1) * stride + reach + extra - 2 * pad)
        pads += [pad, pad - extra // stride * stride]
        if sizes[-1] < 1:
            raise ShapeError(
                f"padding must leave the result a size of 1 or more: "
                f"it is {pad} along {axis}, which leaves {sizes[-1]}"
            )
    channels = weight[filters.index("C")] * attrs["groups"]
    return laid(order, input[0], channels, *sizes), attrs | {"pads": tuple(pads)}


def uncropped(attrs: Attrs) -> Attrs:
    """For Conv2DV2, which takes no negative pad. Its result may then have more rows and columns."""
    return attrs | {"pads": tuple(max(pad, 0) for pad in attrs["pads"])}


def _pair(name: str, value: Any, rank: int, least: int, most: int) -> Shape:
    """For the height and the width. As in PyTorch, a lone number serves every axis."""
    sizes = Attr(name, tuple, minimum=least).check((value,) if is_integer(value) else value)
    if len(sizes) not in (1, rank) or max(sizes) > most:
        raise ArgumentError(
            f"{name} must be an int, or one for each of {rank} axes, from {least} to {most}: "
            f"{name} is {shown(value)}"
        )
    return (sizes[0] if rank == 2 else least, sizes[-1])
