"""Runs one case of a kernel built on kernels/rig.h."""

import ctypes
import functools
import os
import re
import shlex
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel, Workspace
from ascops_devkit._sdk import INCLUDE

KERNELS = Path(__file__).resolve().parent / "kernels"
FIELDS = re.findall(
    r"T\(int32_t, (\w+)\)",
    re.search(r"FIELDS_TCubeTiling(.*\\\n)*.*", (INCLUDE / "highlevel/tilings.h").read_text())[0],
)


@functools.cache
def kernel(stem):
    return Kernel(KERNELS / f"{stem}.cpp", "run", auto_sync=False)


class Rig:
    """Whole numbers, so that every order of summation gives the same result."""

    def __init__(self, launch, stem, chip):
        self.launch, self.chip, self.source = launch, chip, KERNELS / f"{stem}.cpp"
        self.cores_a_block = 2 if stem == "clients" else 1

    def draw(self, *shape, dtype="f2"):
        return np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)

    def operands(self, m=40, n=50, k=70, dtype="f2"):
        a, b = self.draw(m, k, dtype=dtype), self.draw(k, n, dtype=dtype)
        return a, b, a.astype("f8") @ b.astype("f8")

    def __call__(self, name, a, b, c, bias=None, *, extra=None, transposes=(0, 0), **options):
        """`c` gives the shape, unless M, N and Ka do. Any field of the tiling is an option."""
        m, n = options.get("M", c.shape[0]), options.get("N", c.shape[-1])
        k = options.get("Ka", a.size // m)
        t = dict.fromkeys(FIELDS, 0) | {
            "M": m,
            "N": n,
            "Ka": k,
            "Kb": k,
            "isBias": bias is not None,
        }
        t |= {"singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
        t |= dict.fromkeys(("baseM", "baseN", "baseK"), 32)
        t |= dict.fromkeys(("stepM", "stepN", "stepKa", "stepKb", "dbL0C"), 1)
        t |= dict.fromkeys(("depthA1", "depthB1", "dbL0A", "dbL0B"), 2)
        atomic, faulty, scale = (options.pop(each, 0) for each in ("atomic", "faulty", "scale"))
        t |= options
        t["usedCoreNum"] = cores = -(-m // t["singleCoreM"]) * -(-n // t["singleCoreN"])
        case = struct.pack(
            f"<{len(FIELDS)}i32s4iQ", *t.values(), name.encode(), *transposes, atomic, faulty, scale
        )
        a, b = (
            np.ascontiguousarray(x.T if on else x) for x, on in zip((a, b), transposes, strict=True)
        )
        blocks = -(-cores // self.cores_a_block)
        self.launch(a, b, bias, c, Workspace(1 << 18) if extra is None else extra, case, blocks)
        return c

    def findings(self, name, *arguments, **options):
        """Each as its kind, its message, and the marks on the lines of its accesses."""
        with pytest.raises(ascops.KernelError) as raised:
            self(name, *arguments, **options)
        assert raised.value.findings, raised.value
        return [
            (
                each.kind,
                each.message,
                [access.lines[0].text.partition("// ")[2] for access in each.accesses],
            )
            for each in raised.value.findings
        ]


@pytest.fixture(scope="session")
def rig_on(tmp_path_factory):
    @functools.cache
    def make(stem, chip):
        def checked(*arguments):
            kernel(stem).run(*arguments[:-1], blocks=arguments[-1], platform=chip, strict=True)

        if chip != "cpu":
            return Rig(checked, stem, chip)
        library = tmp_path_factory.mktemp("matmul") / "cpu.so"
        flags = ("-std=c++17", "-w", "-Wno-narrowing", "-fno-strict-aliasing", "-shared", "-fPIC")
        headers = ("-I", INCLUDE, "-includehighlevel/matmul.h", "-includehighlevel/tiling_names.h")
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        subprocess.run(
            [*compiler, *flags, *headers, KERNELS / "on_cpu.cpp", "-o", library], check=True
        )
        launch = ctypes.CDLL(library).launch

        def on_cpu(*arguments):
            arrays = (None if x is None else ctypes.c_void_p(x.ctypes.data) for x in arguments[:4])
            launch(*arrays, arguments[5])

        return Rig(on_cpu, stem, chip)

    return make


@pytest.fixture(params=["ascend910b", "ascend950"])
def rig(request, rig_on, monkeypatch):
    """For test_matmul_NAME.py, that of kernels/NAME.cpp on each chip."""
    # A call that compiled only with plain integers would silence their checks in any kernel.
    monkeypatch.setattr("ascops_devkit.checker._compiler._PLAIN_INTEGERS", (b"", b""))
    return rig_on(request.path.stem.removeprefix("test_matmul_"), request.param)


@pytest.fixture
def tiling_fields():
    return FIELDS
