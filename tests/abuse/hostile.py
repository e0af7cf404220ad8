"""What a careless caller might pass."""

import inspect
import itertools
import math
from fractions import Fraction

import ml_dtypes
import numpy as np

DTYPES = (
    *("f2", "f4", "f8", "g", "c8", "?", "i1", "u1", "i4", "i8", "u8", "m8[s]", "U2", "V2", "O"),
    ml_dtypes.bfloat16,
    ml_dtypes.float8_e4m3fn,
    np.dtype([("field", "f4")]),
)
NUMBERS = (
    *(0, 1, -1, 3, 2**31, 2**32 + 1, 2**63 - 1, -(2**63), 2**64, True, np.int8(-3), np.uint64(2)),
    *(0.0, 0.5, -0.5, 1e-30, 1e39, math.inf, -math.inf, math.nan, Fraction(1, 4), np.True_),
    *(np.float16(0.5), np.float32("nan"), np.longdouble(0.5), np.array(0.5), np.array([1])),
)
POINTWISE_LOSSES = ("mse_", "l1_", "smooth_l1_", "huber_", "binary_cross_", "kl_div")
DEFORMABLE = {
    (2, 4, 5, 7): "input",
    (2, 18, 3, 5): "offset",
    (6, 4, 3, 3): "weight",
    (6,): "bias",
    (2, 9, 3, 5): "mask",
}


def convolution_shapes(name):
    if name == "deform_conv2d":
        return DEFORMABLE
    if "transpose" in name:
        return {(2, 4, 3, 5): "input", (4, 6, 3, 3): "weight", (6,): "bias", (2, 6, 5, 7): "grad"}
    rank = 3 if "1d" in name else 4
    shapes = {(2, 4, 5, 7): "input", (6, 4, 3, 3): "weight", (6,): "bias", (2, 6, 3, 5): "grad out"}
    return {shape[:rank]: names for shape, names in shapes.items()}


def arguments_for(function, values, shapes, convert=np.asarray):
    """A good call to spoil: for each parameter its value, floats of its shape, or its default."""
    rng = np.random.default_rng(0)
    floats = {
        name: convert(rng.uniform(0.5, 1.5, shape).astype("f4"))
        for shape, names in shapes.items()
        for name in names.split()
    }
    known, parameters = floats | values, inspect.signature(function).parameters
    return {
        name: known.get(name, parameter.default)
        for name, parameter in parameters.items()
        if parameter.kind is not parameter.VAR_POSITIONAL
    }


def junk():
    """Values that no argument accepts. Several would not end, or not fit, if read or printed."""
    endless = []
    endless.append(endless)
    return [
        *(object(), "junk", "\ud800" * 5000, b"\1\2", {"a": 1}, {1, 2}, 1j, ..., len, slice(2)),
        *(10**5000, [10**5000], (1, 10**5000), [[1], [1, 2]], [None], ["1"], endless),
        *(itertools.count(), range(1 << 40), np.timedelta64(1), np.timedelta64("NaT")),
        *(np.datetime64(0, "s"), np.broadcast_to(np.float32(1), (3,) * 30)),
        [np.broadcast_to(np.float32(1), (3,) * 30)],
    ]


def disguises(array):
    """The same values in other memory. Each is good input."""
    yield np.array(array, order="F")
    if array.dtype.kind != "V":
        yield array.astype(array.dtype.newbyteorder())
    unaligned = np.ndarray(array.shape, array.dtype, np.empty(array.nbytes + 1, np.uint8), 1)
    stepped = np.empty((*array.shape, 3), array.dtype)[..., 1]
    backwards = np.flip(np.empty_like(array)) if array.ndim else np.empty_like(array)
    record = np.empty(array.shape, [("pad", "u1"), ("value", array.dtype)])["value"]
    for other in (unaligned, stepped, backwards, record):
        other[...] = array
        yield other
    yield array.copy().view(Subclass)
    if array.ndim == 2:
        yield array.copy().view(np.matrix)


def distortions(array):
    """Arrays that differ from this one in rank, size, dtype or values."""
    for shape in wrong_shapes(array.shape):
        yield np.resize(array, shape)
    for dtype in DTYPES:
        yield np.ones(array.shape, dtype)
    if hasattr(np.dtypes, "StringDType"):
        yield np.ones(array.shape, np.dtypes.StringDType())
    yield np.broadcast_to(array.copy(), array.shape)  # Read-only.
    yield np.lib.stride_tricks.as_strided(array.copy(), strides=(0,) * array.ndim)
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        for value in {limits.min, limits.max, max(limits.min, -1)}:
            yield np.full_like(array, value)


def spoiled(spoil, value):
    """What `spoil` makes of an array, or copies of a list with that for its first member."""
    if isinstance(value, list):
        return [[first, *map(np.copy, value[1:])] for first in spoil(value[0])]
    return list(spoil(value)) if isinstance(value, np.ndarray) else []


def wrong_shapes(shape):
    yield from ((), (0,), (*shape, 1), (1, *shape), shape[1:], shape[::-1], (1,) * 9)
    for axis, size in enumerate(shape):
        for other in (0, 1, size + 1):
            yield (*shape[:axis], other, *shape[axis + 1 :])


def stretched(values, size, huge):
    """The arrays among `values` as views of one element, with every axis of `size` made `huge`."""

    def stretch(value):
        if isinstance(value, list):
            return stretched(value, size, huge)
        if not (isinstance(value, np.ndarray) and size in value.shape):
            return value
        return np.broadcast_to(value.flat[0], [huge if n == size else n for n in value.shape])

    return list(map(stretch, values))


def sizes_in(values):
    items = [item for value in values for item in (value if type(value) is list else [value])]
    return sorted({size for item in items for size in getattr(item, "shape", ())})


class Subclass(np.ndarray):
    pass
