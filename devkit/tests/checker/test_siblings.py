"""An operator's entry is compiled with the others of its file, and checked as if alone."""

import numpy as np
import pytest

import ascops
from ascops_devkit.checker._program import load

KERNEL = """
// Build: other<{1|2}>
// Build: same
#include "ascops/simt.h"
using namespace AscendC;
struct Tiling { int32_t size; };
template <typename T> T Least(T a, T b) { return a < b ? a : b; }
template <int n>
__global__ __vector__ void other(GM_ADDR x, Tiling t) { %s }
__global__ __vector__ void same(GM_ADDR x, GM_ADDR y, Tiling t) {
  for (int32_t i = 0; i < t.size; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i];
}
"""


def run_same(operator):
    x = np.arange(9, dtype=np.float32)
    with ascops.using("checked", "host"):
        np.testing.assert_array_equal(operator(x)[0], x)


def test_one_library_serves_every_built_entry(load_same, tmp_path):
    run_same(load_same(KERNEL % ""))
    (library,) = tmp_path.glob("cache/*.so")
    path = tmp_path / "same/kernel.cpp"
    built, unlisted = (
        load(ascops.Program(path, f"other<{n}>"), 0, with_siblings=True) for n in (2, 3)
    )
    assert (built.path, len(built.parameters)) == (library, 2)
    assert unlisted.path != library


@pytest.mark.parametrize(
    "other",
    [
        "static_assert(n == 1);",
        "DataCopyExtParams copy{}; Least(copy.blockLen, uint32_t(n));",  # It needs plain integers.
        "asc_dcci_single((__gm__ void*)x);",
    ],
)
def test_a_sibling_that_would_change_its_checks_is_left_out(load_same, tmp_path, other):
    run_same(load_same(KERNEL % other))
    (library,) = tmp_path.glob("cache/*.so")
    assert load(ascops.Program(tmp_path / "same/kernel.cpp", "same"), 0).path == library
