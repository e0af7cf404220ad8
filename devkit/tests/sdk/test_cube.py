"""The cube's calls on each instruction set, and under the checker, against NumPy.

A job is a product whose operands and result each take a road drawn at random. Its numbers are small
integers, so that every order of summation gives the same bits.
"""

import functools
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascops import FLOATS
from ascops.tiling import ceil_div
from ascops_devkit import Kernel

HERE = Path(__file__).parent
ND, DN, FILL, BIAS, RUN, BLOCK, UNFOLD, MMAD, ROWS, COLUMNS, STRIPS, ADD = range(12)
LEFT, RIGHT = 0, 1
ROUNDING, SCALING = (0, 1, 2), (15, 11, 13)  # The QuantMode_t for each type.
UNTOUCHED = 0.75


def up(size, multiple):
    return ceil_div(size, multiple) * multiple


class Job:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.steps, self.inputs = [], []
        self.dtype, self.result = FLOATS[seed % 3], self.pick(*FLOATS)
        self.c0 = 32 // self.dtype.itemsize
        m, n, k = self.size(), self.size(), self.pick(self.size(), self.size(), 400 + self.size())
        self.at = self.pick(0, 32 * self.c0)  # In L0A and L0B.
        road = self.pick(
            *["plain"] * 3, "vector", "windows", "windows", "left across", "right across"
        )
        if road == "plain":
            a, b = self.matrix(LEFT, m, k), self.matrix(RIGHT, n, k)
        elif road == "vector":
            a = self.stage(1, k, 1)
            self.step(RUN, self.at, 0, LEFT, 0, ceil_div(k, 16 * self.c0), 1, 0, False)
            b = self.matrix(RIGHT, n, k)
        elif road == "windows":
            a = self.windows(LEFT, turned=False)
            b = self.matrix(RIGHT, n, a.shape[1])
        elif road == "left across":
            a = self.windows(LEFT, turned=True).T
            b = self.matrix(RIGHT, min(n, 48), a.shape[1])
        else:
            b = self.windows(RIGHT, turned=False).T
            a = self.matrix(LEFT, min(m, 48), b.shape[1])
        self.expected = self.drain(self.multiply(a, b, fractals=road != "vector"))
        self.x = np.concatenate(self.inputs).astype(self.dtype)
        self.y = np.full_like(self.expected, UNTOUCHED)
        self.script = np.array([(*step, *[0] * (24 - len(step))) for step in self.steps], np.int32)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def upto(self, most, least=1):
        return int(self.random.integers(least, most + 1))

    def size(self):
        return self.upto(self.pick(4, 20, 100))

    def step(self, call, to, source, *fields, dtype=None):
        self.steps.append((call, FLOATS.index(dtype or self.dtype), to, source, *fields))

    def stage(self, rows, columns, strip_rows):
        """A new matrix in L1, as one copy of one or several matrices, by rows or by columns."""
        values = self.random.integers(-3, 4, (rows, columns)).astype(np.float64)
        count = self.pick(*(each for each in (1, 2, 3, 9, rows) if rows % each == 0))
        each, turned, woven = rows // count, self.pick(False, True), self.pick(False, True)
        parts = values.reshape(each, count, -1).swapaxes(0, 1) if woven else values
        parts = parts.reshape(count, each, columns)
        parts = parts.swapaxes(1, 2) if turned else parts
        gaps = self.pick(0, 1), self.pick(0, 0, 3)
        laid = np.pad(parts, ((0, 0), (0, gaps[0]), (0, gaps[1])), constant_values=np.nan)
        source = (count, each, columns, laid[0].size, laid.shape[2])
        target = (strip_rows, *((count, self.c0) if woven else (1, each * self.c0)))
        self.step(DN if turned else ND, 0, sum(map(len, self.inputs)), *source, *target)
        self.inputs.append(laid.ravel()[: laid.size - gaps[0] * laid.shape[2] - gaps[1]])
        return values

    def matrix(self, side, outer, k):
        """An operand as [m, k] or [n, k]."""
        turned = self.pick(False, True)
        rows, columns = (k, outer) if turned else (outer, k)
        down, across, pitch = ceil_div(rows, 16), ceil_div(columns, self.c0), ceil_div(outer, 16)
        stride = down + self.pick(0, 1)
        values = self.stage(rows, columns, 16 * stride)
        fractal = 16 * self.c0
        if self.pick(False, True) and not (turned and self.c0 == 8):
            for i in range(down):
                to, gap = (i * pitch, 0) if turned else (i, pitch - 1)
                fields = side, 0, across, stride, gap, turned
                self.step(RUN, self.at + to * fractal, i * fractal, *fields)
        elif not turned and self.pick(False, False, True):
            # The sign of the source's stride does not move its start.
            for j in range(across):
                fields = side, 0, j, down, 1, -stride, pitch, False
                self.step(BLOCK, self.at + j * pitch * fractal, 0, *fields)
        else:
            across = up(across, 16 // self.c0) if turned else across
            first = self.upto(down - 1, 0)
            for row, count in (0, first), (first, down - first):
                to = row * (pitch * 16 // self.c0 if turned else 1) * fractal
                self.step(
                    BLOCK, self.at + to, 0, side, row, 0, count, across, stride, pitch, turned
                )
        return values.T if turned else values

    def windows(self, side, turned):
        """A part of an image's img2col matrix."""
        taps, stride, dilation = ([self.upto(most) for _ in "hw"] for most in (3, 3, 2))
        pads = [[self.pick(0, self.upto(3)) for _ in "ba"] for _ in "hw"]
        reach = [(t - 1) * d + 1 for t, d in zip(taps, dilation, strict=True)]
        h, w = (max(1, r - sum(p)) + self.upto(18, 0) for r, p in zip(reach, pads, strict=True))
        channels, padding = self.upto(20), self.pick(0, 2)
        image = self.stage(h * w, channels, h * w)
        whole = up(channels, self.c0)
        image = np.pad(image, ((0, 0), (0, whole - channels))).reshape(h, w, -1, self.c0)
        if self.pick(False, True):
            self.step(FILL, 0, 0, whole // self.c0, w, (h - 1) * w, -2)
            image[0] = -2
        image = np.pad(image, (*pads, (0, 0), (0, 0)), constant_values=padding)
        view = np.lib.stride_tricks.sliding_window_view(image, reach, (0, 1))
        view = view[:: stride[0], :: stride[1], ..., :: dilation[0], :: dilation[1]]
        matrix = np.moveaxis(view, 3, -1).reshape(view.shape[0] * view.shape[1], -1)
        row, column = self.pick(0, self.upto(len(matrix)) - 1), self.upto(matrix.shape[1]) - 1
        column -= column % self.c0
        part = matrix[row : row + 16 * self.upto(12), column : column + self.c0 * self.upto(12)]
        where = part.shape[1], part.shape[0], column, row
        steps = *stride[::-1], *taps[::-1], *dilation[::-1]
        fields = *pads[1], *pads[0], h, w, whole, *where, *steps, turned, padding
        self.step(UNFOLD, self.at, 0, side, *fields)
        # With no filter, a load does nothing.
        self.step(UNFOLD, self.at, 0, side, *fields[:13], 0, *fields[14:])
        return part

    def multiply(self, a, b, fractals):
        (m, k), n = a.shape, len(b)
        sums, bias = a @ b.T, self.pick(-1, 32)
        if bias > 0:
            sums += self.stage(1, up(n, 32), 1)[:, :n]
            self.step(BIAS, bias, 0, 1, up(n, 32) // self.c0, 0, 0)
        self.step(MMAD, 256, self.at, m, n, k, bias < 0, fractals, bias)
        if self.pick(False, True):
            self.step(MMAD, 256, self.at, m, n, k, False, fractals, -1)
            sums += a @ b.T
        return sums

    def drain(self, sums):
        """All of y."""
        (m, n), gap = sums.shape, self.pick(0, 5)
        relu, scale, kind = self.pick(False, True), self.pick(1, 1, 0.5), FLOATS.index(self.result)
        count = self.pick(*(each for each in (1, 2, m) if m % each == 0))
        each, (i, j) = m // count, np.indices((m, n))
        call = self.pick(ROWS, COLUMNS, STRIPS if n >= 16 else ROWS)
        if call == ROWS:
            stride, rest = n + gap, (count, each, each * (n + gap) + gap)
            places = i // each * rest[2] + i % each * stride + j
        elif call == COLUMNS:
            stride, rest = count * (each + gap), (count, 1, each + gap, count)
            places = i % count * rest[2] + i // count + j * stride
        else:
            split = kind == 0 and self.pick(False, True)
            width, each = 8 if split else 16, m
            stride, rest = (m + gap) * width, (split,)
            n -= n % width
            places = (j // width * stride + i * width + j % width)[:, :n]
        bits = int(np.float32(scale).view(np.int32))
        finish = relu, (ROUNDING if scale == 1 else SCALING)[kind], bits
        adds = kind == 0 and self.pick(False, False, True)
        self.step(ADD, 0, 0, adds)
        self.step(call, 0, 256, n, each, up(m, 16), stride, *finish, *rest, dtype=self.result)
        self.step(ADD, 0, 0, False)
        y = np.full(places.max() + 1, UNTOUCHED)
        y[places] = adds * UNTOUCHED + scale * (np.maximum(sums, 0) if relu else sums)[:, :n]
        return y.astype(self.result)


@functools.cache
def jobs():
    return [Job(seed) for seed in range(600)]


@pytest.mark.parametrize("isa", ["portable", "wide", "avx2", "avx512", "neon"])
def test_each_instruction_set(isa, toolchain, tmp_path):
    compiler, runner = toolchain("portable" if isa == "wide" else isa)
    flags = {"wide": ["-DWIDE", "-O0"], "portable": ["-O2"]}.get(isa, [])
    subprocess.run([*compiler, *flags, HERE / "cube_main.cpp", "-o", tmp_path / "cube"], check=True)

    def run(buffers):
        given = b"".join(np.int32(each.nbytes).tobytes() + each.tobytes() for each in buffers)
        return subprocess.run(
            [*runner, tmp_path / "cube"], input=given, capture_output=True, check=False
        )

    done = run(each for job in jobs() for each in (job.script, job.x, job.y))
    assert done.returncode == 0, done.stderr
    at = 0
    for seed, job in enumerate(jobs()):
        y = np.frombuffer(done.stdout, job.result, job.y.size, at)
        assert np.array_equal(y, job.expected), (seed, job.steps)
        at += y.nbytes
    for channels, stride in (4, 1), (16, 0):
        image, part, taps = (1, 16, channels), (channels, 16, 0, 0), (1, 1, 1, 1)
        step = UNFOLD, 0, 0, 0, LEFT, 0, 0, 0, 0, *image, *part, stride, 1, *taps, False, 0
        assert b"img2col" in run([np.array(step, np.int32), job.x, job.y]).stderr


def test_the_checker_agrees():
    kernel = Kernel(HERE / "cube_steps.cpp", auto_sync=False)
    for seed, job in enumerate(jobs()[:150]):
        y = job.y.copy()
        kernel.run(job.script, job.x, y, len(job.script), platform="host")
        assert np.array_equal(y, job.expected), (seed, job.steps)
