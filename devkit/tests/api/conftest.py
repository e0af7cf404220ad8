"""Runs one call of a kernel built on kernels/arena.h, beside a NumPy model of where lanes lie."""

import functools
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascops_devkit import Kernel

KERNELS = Path(__file__).parent / "kernels"
STRETCH = 8192
TYPES = [np.dtype(f"{kind}{size}") for size in (1, 2, 4, 8) for kind in "iu"]
TYPES += map(np.dtype, (np.float16, ml_dtypes.bfloat16, np.float32, np.float64))
FORMS = ["count", "lanes", "bits", "register lanes", "register bits", "counter", "register counter"]
PACKED = (1, 8, 1, 8, 1, 8)


@dataclass(frozen=True)
class Span:
    """`mask` is a count, a number of lanes or a bit for each, as the form says."""

    form: str
    mask: int
    repeats: int = 1
    strides: tuple = PACKED
    """Block and repeat strides of the destination and of each source."""

    def lanes(self, width):
        """The repeat and the lane of each element that takes part."""
        if "count" in self.form:
            return np.divmod(np.arange(self.mask), width)
        bits = self.mask if "bits" in self.form else (1 << self.mask) - 1
        return np.nonzero(np.tile([bits >> lane & 1 for lane in range(width)], (self.repeats, 1)))

    def places(self, operand, dtype, width=None):
        """Their indices in that operand."""
        if self.form == "count":
            return np.arange(self.mask)
        block = 32 // np.dtype(dtype).itemsize
        repeat, lane = self.lanes(width or 8 * block)
        block_stride, repeat_stride = self.strides[2 * operand : 2 * operand + 2]
        return (repeat * repeat_stride + lane // block * block_stride) * block + lane % block


# Each lies at an edge: part of a block, a hole in the mask, a stride of 0, a short last repeat.
SPANS = [
    Span("count", 1),
    Span("count", 601),
    Span("lanes", 64, 3),
    Span("lanes", 37, 3, (2, 17, 0, 1, 3, 0)),
    Span("bits", 0x8000_0000_0000_0001_F0F0_00FF_0001_8001, 2, (1, 9, 2, 1, 1, 8)),
    Span("register lanes", 9, 4, (1, 2, 1, 3, 1, 8)),
    Span("register bits", 1 << 64 | 1 << 63 | 6, 2),
    Span("counter", 130, 0, (2, 16, 1, 8, 1, 9)),
    Span("register counter", 257, 7),
]


@functools.cache
def build(path):
    text = path.read_text()
    names = re.findall(r"\b(?!MASKED|NEWER)[A-Z]{3,}\((\w+)[,)]", text)
    names += map("_".join, re.findall(r"NEWER\((\w+), (\w+)", text))
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return Kernel(path, "run", defines={f"ID_{k}": v for k, v in numbers.items()}), numbers


class Arena:
    """Four stretches of UB: by custom a destination, two sources, and bits or offsets."""

    Span = Span

    def __init__(self, path):
        self.kernel, self.numbers = build(path)
        self.random = np.random.default_rng(0)
        self.memory = self.random.integers(0, 256, (4, STRETCH), np.uint8)

    def fill(self, dtype, stretches=(0, 1, 2)):
        """Numbers of ordinary size; integers take their whole range."""
        for stretch in stretches:
            if np.dtype(dtype).kind not in "iu":
                view = self.memory[stretch].view(dtype)
                view[:] = self.random.normal(0, 3, view.size)
        return [self.memory[stretch].view(dtype) for stretch in stretches]

    def arguments(self, name, dtype, span, scalar=0, mode=0, source=None):
        types = [TYPES.index(np.dtype(each)) for each in (dtype, source or dtype)]
        bits = span.mask if "bits" in span.form else 0
        scalar = scalar if isinstance(scalar, np.generic) else np.array(scalar).astype(dtype)
        return struct.pack(
            "<16s8s13i4x",
            *(bits.to_bytes(16, "little"), scalar.tobytes(), self.numbers.get(name, -1), *types),
            *(FORMS.index(span.form), 0 if bits else span.mask, span.repeats, mode, *span.strides),
        )

    def run(self, name, dtype, span, *, chip="ascend950", **options):
        """The stretches after the call. `memory` stays as it was."""
        assert name is None or name in self.numbers
        after = self.memory.copy()
        self.kernel.run(after, self.arguments(name, dtype, span, **options), platform=chip)
        return after

    def check(self, after, dtype, places, values, ulps=0):
        """Only those elements of the first stretch changed, and to those values."""
        got = after[0].view(dtype)[places]
        want = np.broadcast_to(np.asarray(values).astype(dtype), got.shape)
        if np.dtype(dtype).kind in "iu":
            np.testing.assert_array_equal(got, want)
        else:
            rtol = ulps * float(ml_dtypes.finfo(dtype).eps)
            np.testing.assert_allclose(got.astype("f8"), want.astype("f8"), rtol=rtol, atol=0)
        untouched = self.memory.copy()
        untouched[0].view(dtype)[places] = got
        np.testing.assert_array_equal(after, untouched)


@pytest.fixture
def arena(request):
    """For test_NAME.py, the kernel kernels/NAME.cpp."""
    with np.errstate(all="ignore"):
        yield Arena(KERNELS / f"{request.path.stem.removeprefix('test_')}.cpp")


@pytest.fixture
def spans():
    return SPANS


@pytest.fixture(autouse=True)
def watched_integers(monkeypatch):
    """A call that compiled only with plain integers would silence their checks in any kernel."""
    monkeypatch.setattr("ascops_devkit.checker._compiler._PLAIN_INTEGERS", (b"", b""))
