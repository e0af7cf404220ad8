"""Kernels as lists of calls, for player.cpp to make, and the documented layouts in NumPy."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e4m3fn, int4

import ascops
from ascops_devkit import Kernel

OLD, NEW = "ascend910b", "ascend950"
CHIPS = pytest.mark.parametrize("chip", [OLD, NEW])
I8, F16, BF16, F32, I32, U64, I4, F8 = TYPES = tuple(
    map(np.dtype, ("i1", "f2", bfloat16, "f4", "i4", "u8", int4, float8_e4m3fn))
)
GM, UB, L1, L0A, L0B, L0C, BIAS, SCALES = range(8)
EVENTS = ["MTE2_MTE1", "MTE1_M", "M_FIX", "MTE1_MTE2", "M_MTE1", "FIX_M"]
NO_QUANT, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8, VQF322B8, REQ8, VREQ8 = range(9)
QF322F16 = 11

_SOURCE = Path(__file__).with_name("player.cpp")
_CALLS = re.findall(r"k(\w+)", re.search(r"enum Call \{(.*?)\}", _SOURCE.read_text(), re.S)[1])
_ROOM = [0, 1 << 16, 1 << 18, 1 << 16, 1 << 16, 1 << 17, 1 << 10, 1 << 11]
_KERNELS = {
    chip: Kernel(_SOURCE, entry="play", defines={"KIND": kind})
    for chip, kind in [(OLD, "__cube__"), (NEW, "__mix__(1, 2)")]
}


class At(NamedTuple):
    """A tensor. Without `size`, in bytes, it has as many as any test needs."""

    position: int
    dtype: np.dtype
    address: int = 0
    size: int | None = None

    def row(self):
        size = _ROOM[self.position] - self.address if self.size is None else self.size
        return [self.position, TYPES.index(self.dtype), self.address, size]


NOWHERE = At(GM, I8)


def up(size, multiple):
    return -(-size // multiple) * multiple


def c0(dtype):
    return 32 // dtype.itemsize


def padded(matrix, rows, columns):
    m, n = matrix.shape
    return np.pad(matrix, [(0, up(m, rows) - m), (0, up(n, columns) - n)])


def nz(matrix, width=None, rows=16):
    width = width or c0(matrix.dtype)
    matrix = padded(matrix, rows, width)
    return matrix.reshape(len(matrix), -1, width).swapaxes(0, 1).ravel()


def zz(matrix):
    width = c0(matrix.dtype)
    matrix = padded(matrix, 16, width)
    return matrix.reshape(len(matrix) // 16, 16, -1, width).swapaxes(1, 2).ravel()


def draw(dtype, *shape):
    """Small whole numbers, whose products and sums are exact in any order."""
    return np.random.default_rng(shape).integers(-7, 8, shape).astype(dtype)


def times(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def sums_of(dtype):
    return I32 if dtype in (I8, I4) else F32


class Script:
    def __init__(self, chip):
        self.chip, self.steps, self.data, self.used = chip, [], b"", 1 << 17
        self.ordered = True
        """Whether a barrier of all pipes follows each call."""

    def put(self, array):
        """It lies in global memory."""
        at = At(GM, array.dtype, len(self.data))
        self.data += array.tobytes()
        return at

    def __call__(self, call, dst=NOWHERE, src=NOWHERE, *fields, more=(), core=0):
        tensors = [dst, src, *more, NOWHERE, NOWHERE][:4]
        row = [_CALLS.index(call), core, *(x for each in tensors for x in each.row()), *fields]
        self.steps.append(row + [0] * (40 - len(row)))
        if self.ordered:
            self.steps.append([_CALLS.index("Barrier"), core] + [0] * 38)

    def set(self, call, *fields, core=0):
        self(call, NOWHERE, NOWHERE, *fields, core=core)

    def event(self, name):
        self.set("Event", EVENTS.index(name))

    def stage(self, array):
        """It lies in L1, as it is."""
        flat = np.pad(array.ravel(), (0, -array.size % c0(array.dtype)))
        at = At(L1, array.dtype, self.used, flat.nbytes)
        self.used += flat.nbytes
        self("Copy", at, self.put(flat), 1, flat.nbytes // 32)
        return at

    def load(self, position, fractals):
        at = At(position, fractals.dtype)
        self("Load", at, self.stage(fractals), 0, up(fractals.nbytes, 512) // 512, 1)

    def left(self, a):
        self.load(L0A, zz(a) if self.chip == OLD else nz(a))

    def right(self, b):
        self.load(L0B, nz(b.T))

    def mmad(self, dtype, m, n, k, *, flag=0, start="zero", bias=NOWHERE, at=0, more=()):
        sums, operands = At(L0C, sums_of(dtype), at), (At(L0B, dtype), bias)
        starts = (start == "table", start == "zero")
        self("Mmad", sums, At(L0A, dtype), m, n, k, flag, *starts, *more, more=operands)

    def multiply(self, a, b, **options):
        self.left(a)
        self.right(b)
        self.mmad(a.dtype, len(a), b.shape[1], len(b), **options)

    def hold(self, c):
        """Those floats lie in L0C."""
        self.multiply(c, np.eye(c.shape[1], dtype=F32))

    def fixpipe(
        self,
        call,
        dst,
        src,
        m,
        n,
        stride,
        *,
        relu=0,
        mode=NO_QUANT,
        scale=0,
        flag=0,
        matrices=(1, 0, 0),
        split=0,
        row_stride=0,
        halves=0,
        to=0,
        rows=None,
        scales=NOWHERE,
    ):
        fields = (n, m, rows or up(m, 16), stride, relu, mode, scale, *matrices, flag, split)
        self(call, dst, src, *fields, row_stride, halves, to, more=[scales])

    def store(self, dtype, m, n, **options):
        self.fixpipe("Nd", At(GM, dtype), At(L0C, dtype), m, n, n, **options)

    def run(self, dtype=F32, *shape, start=None):
        """The output, which must be written whole unless it has a `start`."""
        out = np.empty(shape or 0, dtype) if start is None else start.copy()
        steps, raw = np.array(self.steps, np.int64), out.view(np.uint8)
        _KERNELS[self.chip].run(
            steps.tobytes(),
            np.uint32(len(steps)),
            self.data or bytes(1),
            raw,
            platform=self.chip,
            outputs=[raw] * (start is None),
            strict=True,
        )
        return out

    def product(self, dtype, m, n, k, **options):
        """Of what lies in L0A and L0B."""
        self.mmad(dtype, m, n, k, **options)
        self.store(sums_of(dtype), m, n)
        return self.run(sums_of(dtype), m, n)

    def fault(self, kind, message, dtype=F32, *shape):
        with pytest.raises(ascops.KernelError) as caught:
            self.run(dtype, *shape)
        (finding,) = caught.value.findings
        assert finding.kind == kind
        assert re.search(message, f"{finding.message}; {finding.fix}"), finding
        return finding
