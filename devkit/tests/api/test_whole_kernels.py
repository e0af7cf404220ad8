"""Register and SIMT kernels in the styles that others write them in, and what their files hold."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel
from ascops_devkit.checker._compiler import INCLUDE

KERNELS = Path(__file__).with_name("kernels")
THREADS = KERNELS / "threads.asc"


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


@pytest.mark.parametrize("columns", [1, 40, 64, 65, 200])
def test_registers_under_their_older_names(columns):
    x = normal(5, columns).astype(np.float16)
    y = np.empty_like(x)
    Kernel(KERNELS / "row_norm.cpp", auto_sync=False).run(x, y, *x.shape, outputs=[y])
    wide = x.astype(np.float64)
    np.testing.assert_allclose(y, wide / np.sqrt((wide**2).mean(1, keepdims=True)), rtol=1e-3)


@pytest.mark.parametrize("columns", [1, 13, 64])
def test_vector_functions_beside_their_host_program(columns):
    x = normal(10, columns)
    y = np.empty_like(x)
    Kernel(KERNELS / "softmax.asc", auto_sync=False).run(x, y, 5, columns, blocks=2, outputs=[y])
    np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-6)


def test_pure_simt_with_a_shared_tile():
    x, y = normal(13, 20), np.empty((20, 13), np.float32)
    kernel = Kernel(THREADS, "transpose<float>")
    kernel.run(x, y, 13, 20, blocks=(3, 2), threads=(8, 8), outputs=[y])
    np.testing.assert_array_equal(y, x.T)
    with pytest.raises(ascops.KernelError, match="launch bound is 64"):
        kernel.run(x, y, 13, 20, threads=(8, 9))


def test_pure_simt_with_warps_and_dynamic_ub():
    x, total = np.arange(4000, dtype=np.float32), np.zeros(1, np.float32)
    kernel = Kernel(THREADS, "total")
    kernel.run(x, total, 1000, blocks=3, threads=128, dynamic_ub_bytes=16)
    assert total == x.sum()
    with pytest.raises(ascops.KernelError, match="run the kernel with dynamic_ub_bytes="):
        kernel.run(x, total, 1000, threads=128)
    with pytest.raises(ascops.KernelError, match=r"(?s)out-of-tensor.*of a __ubuf__ array"):
        kernel.run(x, total, 1000, threads=512, dynamic_ub_bytes=32)


def test_simt_under_its_older_names():
    x, y = np.random.default_rng(0).integers(0, 16 * 7, 1000, np.uint32), np.zeros(16, np.int32)
    Kernel(THREADS, "Histogram::Run").run(x, y, len(x), 7, blocks=3)
    np.testing.assert_array_equal(y, np.bincount(x // 7))


def test_a_race_on_a_shared_variable_is_found_at_its_line():
    with pytest.raises(ascops.KernelError) as caught:
        Kernel(THREADS, "racy").run(np.zeros(4, np.int32), threads=4)
    (finding,) = caught.value.findings
    assert finding.kind == "thread-race"
    assert finding.accesses[1].lines[0].text.endswith("// racy")


@pytest.mark.parametrize(
    ("launch", "says"),
    [
        ({"blocks": (2, 2)}, "blocks must be an int"),
        ({"threads": 0}, "threads must be an int from 1"),
        ({"threads": (1, 1, 1, 1)}, "threads must be an int"),
        ({"threads": (64, 64)}, "the product of threads"),
        ({"threads": 4, "blocks": (300, 300)}, "the product of blocks"),
        ({"threads": 4, "platform": "host"}, "threads needs a chip"),
        ({"dynamic_ub_bytes": -1}, "dynamic_ub_bytes must be an int"),
    ],
)
def test_bad_launch(launch, says):
    with pytest.raises(ascops.ArgumentError, match=says):
        Kernel(THREADS, "racy").run(None, **launch)


@pytest.mark.parametrize(
    ("code", "says"),
    [
        (
            "\n__ubuf__ float a[8];\nvoid run() {}",
            r"run\.asc:2: a __ubuf__ array is supported only",
        ),
        ("void run() {}\nstruct S {\n  __ubuf__ int a[2];\n};", r"run\.asc:3: a __ubuf__ array"),
        (
            "// __ubuf__ int a[1];\nvoid run() {\n  __ubuf__ int a[2] = {1};\n}",
            r"run\.asc:3: a __ubuf__",
        ),
        ("void run() { __ubuf__ int a[2], *p; }", r"run\.asc:1: a __ubuf__ array"),
        ("void k() {}\nvoid run() { k<<<1, nullptr, 0>>>(); }", "does not run host code"),
        ("void run() { volatile int i = threadIdx.x; }", "run a pure SIMT kernel with threads="),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(code, says, tmp_path):
    (tmp_path / "run.asc").write_text(code)
    with pytest.raises(ascops.KernelError, match=says):
        Kernel(tmp_path / "run.asc").run()


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("void f() { __VEC_SCOPE__ {} }", "has no register API"),
        ("__simd_vf__ inline void f() {}", "has no register API"),
        ("using namespace AscendC::MicroAPI;", "has no register API"),
        ("int f() { return AscendC::Simt::GetThreadIdx(); }", "lacks the older SIMT names"),
        ("int f() { return asc_ballot(1); }", "has no warps"),
    ],
)
def test_the_cpu_back_end_says_what_it_lacks(code, says):
    head = '#include "kernel_operator.h"\n#include "simt_api/device_warp_functions.h"\n'
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{INCLUDE}", "-x", "c++", "-"]
    done = subprocess.run(command, input=head + code, capture_output=True, text=True)
    assert done.returncode
    assert f"the cpu back end {says}" in done.stderr
