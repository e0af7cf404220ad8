"""The native launcher, running C functions that stand in for kernels."""

import ctypes
import os
import shlex
import subprocess
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ascops
from ascops import _native

PROBES = r"""
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>
#define PROBE(name) \
  extern "C" void name(int64_t** b, const int64_t* tiling, int64_t core, int64_t cores, int64_t* ub)
static int64_t Read(int64_t* p) { return __atomic_load_n(p, __ATOMIC_SEQ_CST); }
PROBE(add) { *ub = *tiling + core + cores; b[0][core] += *(volatile int64_t*)ub; }
PROBE(move) { b[1][core] = b[0][cores - 1 - core]; }
PROBE(overspend) { ((void (*)(int64_t))ub[-1])(ub[-3] + 1); b[0][core] = -1; }
PROBE(lack) { ((void (*)(const char*))ub[-5])("wings"); b[0][core] = -1; }
// Writes the last declared bytes of the twin, and notes where its memory and the twin are.
PROBE(twin) { ub[(ub[-4] + ub[-3]) / 8 - 1] = 1; b[0][0] = (int64_t)ub; b[0][1] = ub[-4]; }
// Notes its thread, then waits, for 10 s at most, until *tiling parties have arrived at b[1].
PROBE(meet) {
  b[0][core] = (int64_t)pthread_self();
  __atomic_add_fetch(b[1], 1, __ATOMIC_SEQ_CST);
  for (int i = 0; i < 10000 && Read(b[1]) < *tiling; ++i) usleep(1000);
  if (Read(b[1]) < *tiling) b[0][core] = 0;
}
"""
INTERFACE = b"ascops.kernel.1"


@pytest.fixture(scope="module")
def step(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    (folder / "probes.cpp").write_text(PROBES)
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    subprocess.run(
        [*compiler, "-shared", "-fPIC", "probes.cpp", "-o", "p.so"], cwd=folder, check=True
    )
    library = ctypes.CDLL(str(folder / "p.so"))
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    capsule = new(("PyCapsule_New", ctypes.pythonapi))

    def step(name, buffers, tiling, cores, interface=INTERFACE):
        kernel = capsule(ctypes.cast(library[name], ctypes.c_void_p), interface, None)
        return kernel, bytes(buffers), np.int64(tiling).tobytes(), cores, 64

    return step


def refuse(index, asked, declared):
    raise OverflowError(index, asked)


def threads_of(step, cores, threads):
    """The threads that ran cores which can only finish together."""
    ids = np.zeros(cores, np.int64)
    run = _native.program([step("meet", [0, 1], cores, cores)], 2, [], threads, refuse)
    run((ids, np.zeros(1, np.int64)))
    assert ids.all()
    return set(ids.tolist())


@pytest.mark.parametrize("threads", [1, 2, 7, 200])
@pytest.mark.parametrize("cores", [1, 3, 64, 1000])
def test_every_core_runs_once(step, cores, threads):
    counts = np.zeros(cores, np.int64)
    _native.program([step("add", [0], 5, cores)], 1, [], threads, refuse)((counts,))
    np.testing.assert_array_equal(counts, 5 + cores + np.arange(cores))


def test_launches_run_in_order_through_the_workspace(step):
    x, y = np.arange(64), np.zeros(64, np.int64)
    steps = [step("move", [0, 3], 0, 64), step("move", [3, 2], 0, 64)]
    _native.program(steps, 3, [x.nbytes], 4, refuse)((x, None, y))
    np.testing.assert_array_equal(y, x)


def test_scratch_tensors_lie_apart(step):
    x, y, first, second = np.arange(4 * 9).reshape(4, 9)
    steps = [step("move", pair, 0, 9) for pair in ([0, 4], [1, 6], [4, 2], [6, 3])]
    _native.program(steps, 4, [72, 0, 72], 1, refuse)((x, y, first, second))
    np.testing.assert_array_equal([first, second], [x, y])


@pytest.mark.parametrize("threads", [1, 4])
def test_a_kernel_that_goes_over_its_budget_ends_the_program(step, threads):
    counts = np.zeros(8, np.int64)
    steps = [step("add", [0], 0, 8), step("overspend", [0], 0, 8), step("add", [0], 0, 8)]
    run = _native.program(steps, 1, [], threads, refuse)
    for calls in (1, 2):
        with pytest.raises(OverflowError, match=r"\(1, 65\)"):
            run((counts,))
        np.testing.assert_array_equal(counts, calls * (8 + np.arange(8)))


@pytest.mark.parametrize("threads", [1, 4])
def test_a_kernel_that_needs_what_cpu_lacks_says_what(step, threads):
    counts = np.zeros(8, np.int64)
    with pytest.raises(OverflowError, match=r"\(0, 'wings'\)"):
        _native.program([step("lack", [0], 0, 8)], 1, [], threads, refuse)((counts,))
    assert not counts.any()


def test_a_cube_core_has_memories_apart_from_ub_and_a_twin_of_them(step):
    vector, cube = seen = np.zeros((2, 2), np.int64)
    steps = [(*step("twin", [i], 0, 1)[:-1], 1 << 20, i == 1) for i in range(2)]
    _native.program(steps, 2, [], 1, refuse)(tuple(seen))
    assert vector[1] == 0
    assert cube[1] >= 1 << 20
    assert abs(cube[0] - vector[0]) >= 1 << 20


def test_one_core_stays_on_the_calling_thread(step):
    assert threads_of(step, cores=1, threads=4) == {threading.get_ident()}
    assert len(threads_of(step, cores=4, threads=4)) == 4


def test_the_gil_is_released_and_callers_do_not_wait_for_each_other(step):
    arrived, ids = np.zeros(1, np.int64), np.zeros((2, 2), np.int64)
    # Each caller's cores wait for the third arrival, which only the other caller can make.
    run = _native.program([step("meet", [0, 1], 3, 2)], 2, [], 2, refuse)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda row: run((row, arrived)), ids))
    assert ids.all()


def test_many_python_threads(step):
    run = _native.program([step("add", [0], 0, 16)], 1, [], 3, refuse)

    def call(_):
        counts = np.zeros(16, np.int64)
        for _ in range(200):
            run((counts,))
        return counts

    with ThreadPoolExecutor(6) as pool:
        for counts in pool.map(call, range(6)):
            np.testing.assert_array_equal(counts, 200 * (16 + np.arange(16)))


def test_a_forked_child_gets_threads_of_its_own(step):
    assert len(threads_of(step, 3, 3)) == 3
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        count = 0
        try:
            count = len(threads_of(step, 3, 3))
        finally:
            os._exit(count)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


def test_a_kernel_of_another_interface_is_refused(step):
    with pytest.raises(ValueError, match="incorrect name"):
        _native.program([step("add", [0], 0, 1, b"ascops.kernel.0")], 1, [], 1, refuse)


def test_the_environment_sets_threads_and_caps_the_instruction_set(monkeypatch):
    monkeypatch.setenv("ASCOPS_NUM_THREADS", " 3")
    monkeypatch.setenv("ASCOPS_ISA", "Portable")
    assert (ascops.CpuBackend().threads, ascops.CpuBackend().isas) == (3, ("portable",))
    assert "avx512" not in ascops.CpuBackend(isa="avx2").isas


@pytest.mark.parametrize(
    ("name", "value"),
    [("ASCOPS_NUM_THREADS", "0"), ("ASCOPS_NUM_THREADS", "two"), ("ASCOPS_ISA", "sse")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    backend = ascops.CpuBackend()
    with pytest.raises(ascops.ArgumentError, match=f"{name} must be .*'{value}'"):
        _ = backend.threads, backend.isas


def test_an_operator_without_built_kernels_says_so(blend):
    with pytest.raises(ascops.PluginError, match=r"\[Blend\] its package has no kernels built"):
        blend(np.ones(1, "f4"), np.ones(1, "f4"))


@pytest.mark.parametrize(
    ("cap", "folder", "lists", "expected"),
    [
        (None, "gains", True, "avx512"),
        (None, "built", True, "avx2"),
        ("avx512", "built", True, "avx512"),
        ("avx512", "left_out", True, "avx2"),
        ("avx2", "gains", True, "avx2"),
        (None, "built", False, "avx512"),
        ("portable", "built", True, None),
    ],
)
def test_avx512_runs_what_it_speeds_up_or_is_asked_to(
    monkeypatch, tmp_path, blend, cap, folder, lists, expected
):
    package = tmp_path / f"kernels_{cap}_{folder}_{lists}"
    package.mkdir()
    (package / "_kernels_avx2.py").touch()
    (package / "_kernels_avx512.py").write_text(
        lists * "folders, preferred = 'gains built', 'gains'"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("ASCOPS_ISA", raising=False)
    monkeypatch.setattr(_native, "isas", lambda: ("avx512", "avx2", "portable"))
    type(blend).__module__ = f"{package.name}.{folder}.definition"
    if expected:
        assert ascops.CpuBackend(isa=cap).isa_of(blend) == expected
    else:
        with pytest.raises(ascops.PluginError, match="-Csetup-args=-Disas=native,portable"):
            ascops.CpuBackend(isa=cap).isa_of(blend)
