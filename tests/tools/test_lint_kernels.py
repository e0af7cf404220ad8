from pathlib import Path

import pytest

HINTS = "sdk/include/ascops/hints.h"
KERNEL = "ops/norm/src/ascops_norm/op/kernel.cpp"
CLEAN = """#include "ascops/tiles.h"
namespace ascops {  // A comment may say double, std::min or 1.0.
template <typename Type>
__aicore__ inline float Halve(Type x, float steps[2]) { return steps[1] * 0.5f * 1e-3f; }
__global__ __vector__ void op(GM_ADDR x, int t) { AscendC::PipeBarrier<PIPE_V>(); Halve(t); }
"""


def test_device_cpp_passes(tool):
    result = tool("lint_kernels.py", files={KERNEL: CLEAN + "}\n"})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_simt_callee_may_take_built_in_types_and_pointers(tool):
    code = """struct Pair {};
using Shared = const __ubuf__ Pair*;
template <typename Type>
__simt_callee__ inline uint4 Mix(Shared a, __gm__ Pair* b, const Type c, bfloat16_t d) {}
}
"""
    result = tool("lint_kernels.py", files={KERNEL: CLEAN + code})
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("#include <algorithm>", "algorithm is not a header"),
        ('#include "engine/simd.h"', "engine/simd.h is not a header"),
        ("int n = std::min(1, 2);", "no standard library"),
        ("double sum;", "no double"),
        ("float y = x * 0.5;", "0.5: this literal is a double"),
        ("float y = x * 1e-7;", "1e-7: this literal is a double"),
        ("int* p = new int;", "new: device code has no such feature"),
        ("auto f = [&](int i) { return i; };", "lambdas"),
        ("#ifdef __AVX2__", "one source for every back end"),
        ("auto v = ascops::simd::Sqrt(x);", "only our headers define this"),
        ("auto p = tensor.Data();", "Data is not in ascendc_names.txt"),
        ("int n = __builtin_ctz(x);", "__builtin_ctz is not in"),
        ("inline int Twice(int n) { return 2 * n; }", "mark the function __aicore__"),
        ("TQue<AscendC::TPosition::VECCALC, 1> queue;", "no such queue"),
        ("__simt_callee__ inline Pair Both(int n) {}", "Pair, in Both: a __simt_callee__ takes"),
        ("__simt_callee__ inline int First(int n, const Pair pair) {}", "Pair pair, in First"),
        ("__simt_callee__ inline void Clear(float& x) {}", "float& x, in Clear"),
        ("__simt_callee__ inline void Clear(float (&x)[4]) {}", "float (&x)[4], in Clear"),
        ("} struct OpTiling {", "put this in namespace ascops"),
        ("} using namespace ascops; namespace ascops {", "put this in namespace ascops"),
        ("using namespace ctc;", "the next kernel of a shared file"),
        ("} namespace other {", "put this in namespace ascops"),
    ],
)
def test_what_a_card_could_not_compile_is_refused(tool, code, message):
    result = tool("lint_kernels.py", files={KERNEL: f"{CLEAN}{code}\n}}\n"})
    assert result.returncode == 1
    assert f"{KERNEL}:6: " in result.stdout
    assert message in result.stdout


def test_only_the_drivers_may_give_a_cpu_hints(tool):
    uses = {
        "kJoinsSteps": "if constexpr (kJoinsSteps) {}",
        "kShortStep": "int32_t step = kShortStep;",
        "WhereTheyLie": "auto pixel = WhereTheyLie(x, 16);",
        "Foresee": "Foresee<half>(x, 0);",
        "OwnRoom": "OwnRoom<64> room;",
        "ASCOPS_UNROLLED": "ASCOPS_UNROLLED",
    }
    code = CLEAN + "\n".join(uses.values()) + '\nASCOPS_EXPECT(true, "anyone may");\n}\n'
    hints = (Path(__file__).parents[2] / HINTS).read_text(encoding="utf-8")
    files = {HINTS: hints, KERNEL: code, "sdk/include/ascops/driver.h": code}
    assert tool("lint_kernels.py", files=files).stdout.splitlines() == [
        f"{KERNEL}:{line}: {name}: a hint for a CPU belongs in a driver"
        for line, name in enumerate(uses, 6)
    ]
