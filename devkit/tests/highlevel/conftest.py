"""Runs one call of a kernel built on kernels/rig.h, under the checker or on the cpu back end."""

import ctypes
import functools
import os
import shlex
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascops_devkit import Kernel
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.sdk.instantiate import high_level_headers

KERNELS = Path(__file__).parent / "kernels"
STRETCH = 16384
NAMES = "abcdyzwt"
C_TYPES = {"float32": "float", "float16": "half", "bool": "bool"}


def bits(names):
    return sum(1 << NAMES.index(name) for name in names)


class Rig:
    def __init__(self, launch, chip):
        self.launch, self.chip = launch, chip

    def __call__(self, call, dtype, *n, number=0, blank="", dropped="", **given):
        """Runs the call on the stretches that are given. `after` then holds every stretch."""
        self.dtype = np.dtype(dtype)
        self.before = np.random.default_rng(0).integers(0, 256, (len(NAMES), STRETCH), np.uint8)
        for name, array in given.items():
            data = np.ascontiguousarray(array).ravel().view(np.uint8)
            self.before[NAMES.index(name), : data.size] = data
        c_type = C_TYPES.get(self.dtype.name, f"{self.dtype.name}_t")
        arguments = struct.pack(
            "<32s16s20If2I",
            *(call.encode(), c_type.encode(), *n, *[0] * (20 - len(n))),
            *(number, bits(blank), bits(dropped + "t")),
        )
        self.after = self.before.copy()
        self.launch(self.after, arguments)
        return self

    def results(self, **sizes):
        """The start of those stretches, by size, or size and dtype. Nothing else changed."""
        expected, results = self.before.copy(), []
        for name, size in sizes.items():
            size, dtype = size if isinstance(size, tuple) else (size, self.dtype)
            results.append(self.after[NAMES.index(name)].view(dtype)[:size])
            expected[NAMES.index(name), : results[-1].nbytes] = results[-1].view(np.uint8)
        np.testing.assert_array_equal(self.after, expected)
        return results if len(results) > 1 else results[0]


@pytest.fixture(scope="session")
def rig_on(tmp_path_factory):
    @functools.cache
    def make(stem, chip):
        source = KERNELS / f"{stem}.cpp"
        if chip != "cpu":
            kernel = Kernel(source, "run", auto_sync=False)
            return Rig(functools.partial(kernel.run, platform=chip, strict=True), chip)
        library = tmp_path_factory.mktemp(stem) / "cpu.so"
        flags = ("-std=c++17", "-w", "-Wno-narrowing", "-fno-strict-aliasing", "-shared", "-fPIC")
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        code = subprocess.check_output([*compiler, "-E", "-P", "-I", INCLUDE, source], text=True)
        headers = [f"-include{each}" for each in high_level_headers(code[code.index("kStretch") :])]
        subprocess.run(
            [*compiler, *flags, "-I", INCLUDE, *headers, source, "-o", library], check=True
        )
        launch = ctypes.CDLL(library).launch
        return Rig(lambda memory, packed: launch(ctypes.c_void_p(memory.ctypes.data), packed), chip)

    return make


@pytest.fixture
def on(request, rig_on, monkeypatch):
    """For test_NAME.py, gives the rig of kernels/NAME.cpp on a chip, or on "cpu"."""
    # A call that compiled only with plain integers would silence their checks in any kernel.
    monkeypatch.setattr("ascops_devkit.checker._compiler._PLAIN_INTEGERS", (b"", b""))
    with np.errstate(all="ignore"):
        yield functools.partial(rig_on, request.path.stem.removeprefix("test_"))


@pytest.fixture(params=["ascend910b", "ascend950", "cpu"])
def rig(request, on):
    return on(request.param)


@pytest.fixture(params=["ascend950", "cpu"])
def new_rig(request, on):
    """For what the 910B lacks."""
    return on(request.param)
