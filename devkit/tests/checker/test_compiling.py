"""Compiling: errors, the cache, and what the cpu back end refuses."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker import _program


def result(kernel, **options):
    out = np.zeros(1, np.int32)
    kernel.run(out, **options)
    return out[0]


def test_a_compile_error_shows_the_compilers_message(write_kernel):
    with pytest.raises(ascops.KernelError, match=r"run\.cpp:2:\d+: error: .*Missing"):
        write_kernel("void run() {\n  Missing();\n}\n").run()


def test_a_wrong_entry_is_named(write_kernel):
    with pytest.raises(ascops.KernelError, match=r"error: .*walk"):
        write_kernel("void run() {}", entry="walk").run()


def test_a_missing_compiler_says_what_to_install(write_kernel, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(ascops.BackendError, match=r"no no-such-compiler: install g\+\+"):
        write_kernel("void run() {}").run()


def test_tiling_data_says_that_it_needs_a_struct(write_kernel):
    with pytest.raises(ascops.KernelError, match="needs_REGISTER_TILING_DEFAULT"):
        write_kernel("void run(GM_ADDR tiling) { GET_TILING_DATA(t, tiling); }").run(b"")


def test_an_edited_header_is_picked_up(write_kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(_program, "_CLOCK_GRAIN_NS", 0)  # Or so new a file is never remembered.
    header = tmp_path / "in ü" / "value.h"
    header.parent.mkdir()
    header.write_text("constexpr int kValue = 1;")
    code = '#include "value.h"\nvoid run(int* out) { *out = kValue; }'
    kernel = write_kernel(code, include_dirs=[header.parent])
    assert result(kernel) == result(kernel, platform="ascend910b") == 1
    assert len(list((tmp_path / "cache").iterdir())) == 1
    header.write_text("constexpr int kValue = 2;")
    assert result(kernel) == 2


def test_defines_do_not_reach_our_headers(write_kernel):
    kernel = write_kernel("void run(T* out) { *out = N; }", defines={"T": "int", "N": 3})
    assert result(kernel) == 3


def test_a_kernel_can_ask_for_its_chip(write_kernel):
    kernel = write_kernel("void run(int* out) { *out = __NPU_ARCH__; }")
    assert [result(kernel, platform=p) for p in ("ascend910b", "ascend950")] == [2201, 3510]


def test_a_file_from_windows_keeps_its_lines(write_kernel, tmp_path):
    kernel = write_kernel("")
    code = "\ufeff// 加法\r\nvoid run(int* out) {\r\n  out[8] = 1;\r\n}\r\n"
    (tmp_path / "run.cpp").write_bytes(code.encode())
    with pytest.raises(ascops.KernelError, match=r"run\.cpp:3: out\[8\] = 1;\n"):
        result(kernel)


def test_processes_share_one_compilation(write_kernel, tmp_path, monkeypatch):
    write_kernel("void run(int* out) { *out = 5; }")
    compiler = tmp_path / "counting-c++"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    script = (
        "import numpy, ascops_devkit; out = numpy.zeros(1, 'i4');"
        "ascops_devkit.Kernel('run.cpp').run(out); assert out[0] == 5"
    )
    others = [subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) for _ in range(2)]
    assert result(Kernel(tmp_path / "run.cpp")) == 5
    assert [each.wait() for each in others] == [0, 0]
    assert (tmp_path / "calls").read_text().count(" -c ") == 1


def test_a_finding_has_its_lines_after_the_cache_is_emptied(write_kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(_program, "_CLOCK_GRAIN_NS", 0)
    kernel = write_kernel("void run(int* out, int at) { out[at] = 1; }")
    kernel.run(np.zeros(1, np.int32), 0)
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(ascops.KernelError, match=r"run\.cpp:1: void run"):
        kernel.run(np.zeros(1, np.int32), 8)


@pytest.mark.parametrize("words", [2, 16], ids=["in registers", "in memory"])
def test_a_struct_is_seen_on_its_way_to_and_from_a_call(write_kernel, words):
    code = """struct Row { int at[N]; };
    __attribute__((noinline)) Row Next(Row row) { return ++row.at[0], row; }
    void run(Row* in, Row* out, int from, int to) { out[to] = Next(in[from]); }"""
    kernel = write_kernel(code, defines={"N": words})
    x, y = np.arange(words, dtype=np.int32), np.empty(words, np.int32)
    kernel.run(x, y, 0, 0, outputs=[y])
    assert y.tolist() == [1, *x[1:]]
    for places, verb in (((4, 0), "reads"), ((0, 4), "writes")):
        with pytest.raises(ascops.KernelError, match=f"out-of-buffer: .* {verb} outside"):
            kernel.run(x, y, *places)


def test_the_cpu_build_refuses_in_words():
    code = """#include "kernel_operator.h"
    void f() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); AscendC::CrossCoreWaitFlag(0); }
    bool run() { AscendC::SyncAll(); AscendC::SetAtomicAdd<float>(); return TILING_KEY_IS(1); }"""
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{INCLUDE}", "-x", "c++", "-"]
    errors = subprocess.run(command, input=code, capture_output=True, text=True).stderr
    for lacking in ("mixed kernels", "cross-core flags", "SyncAll", "atomic copies", "tiling key"):
        assert f"the cpu back end has no {lacking}" in errors


def test_an_entry_may_have_the_name_of_a_compilers_builtin(write_kernel):
    source = 'extern "C" __global__ __aicore__ void floor(GM_ADDR y) { *(__gm__ int32_t*)y = 7; }'
    assert result(write_kernel(source, entry="floor")) == 7


def test_two_kernels_share_no_variable(tmp_path):
    for number in (1, 2):
        source = tmp_path / f"own{number}.cpp"
        source.write_text(f"""
            #include "kernel_operator.h"
            inline float Number() {{ return {number}; }}
            template <int> inline const float kNumber = Number();
            extern "C" __global__ __aicore__ void own(__gm__ float* y) {{ *y = kNumber<0>; }}
        """)
        y = np.zeros(1, np.float32)
        Kernel(source, "own").run(y)
        assert y[0] == number
