"""The cpu back end gives what the checker's model gives, or does not compile."""

import ctypes
import re
import subprocess
from pathlib import Path

import numpy as np

from ascops_devkit._sdk import INCLUDE

SOURCE = Path(__file__).parent / "kernels" / "cpu.cpp"
COMPILE = ["c++", "-std=c++17", "-w", "-Wno-narrowing", "-fno-strict-aliasing", f"-I{INCLUDE}"]

REFUSED = [
    "Add<float, false>(f, f, f, MASK_PLACEHOLDER, 1, {})",
    "Adds<float, false>(f, f, 1.0f, 1)",
    "Not(f, f, 1)",
    "Cast(f.ReinterpretCast<half>(), i, RoundMode::CAST_NONE, 1)",
    "Cast(f, i.ReinterpretCast<double>(), RoundMode::CAST_RINT, 1)",
    "SetDeqScale(half(1))",
    "GetCmpMask(i)",
    "Compare(f, f, CMPMODE::LT, 64, {})",
    "GetAccVal<float>()",
    "BlockReduceSum(i, i, 1, 64, 1, 1, 8)",
    "DataCopyPad<float, PaddingMode::Compact>(g, f, DataCopyExtParams())",
    "SetPadValue(0.0f)",
    "SetMaskCount()",
    "SetVectorMask<float>(1)",
    "SetCtrlSpr<48, 48>(0)",
    "SetCtrlSpr<53, 53>(1)",
    "SetAtomicAdd<float>()",
    "SyncAll()",
    "TQue<TPosition::VECIN, 0>()",
    "LocalTensor<float>(TPosition::VECIN, 0, 8)",
    "TILING_KEY_IS(1)",
    'AscendC::printf("x")',
]


def test_calls_agree_with_the_model(arena, spans, tmp_path):
    defines = [f"-DID_{name}={number}" for name, number in arena.numbers.items()]
    library = tmp_path / "cpu.so"
    subprocess.run([*COMPILE, *defines, "-shared", "-fPIC", SOURCE, "-o", library], check=True)
    launch = ctypes.CDLL(library).launch
    arena.fill("f4")
    arena.fill("f2", [3])
    floats, integers = (
        re.findall(r"\b[A-Z]+\((\w+)\)", body) for body in SOURCE.read_text().split("\nvoid ")[2:4]
    )
    for dtype, names in ("f4", floats), ("i2", integers):
        for name in names:
            for span in spans[:4]:
                if name in ("Duplicate", "half_into_float") and span.mask == 64:
                    continue
                expected = arena.run(name, dtype, span, scalar=3).view(dtype)
                assert (expected != arena.memory.view(dtype))[0].any(), name
                memory = arena.memory.copy()
                launch(ctypes.c_void_p(memory.ctypes.data), arena.arguments(name, dtype, span, 3))
                tolerance = 4e-6 * (dtype == "f4")
                np.testing.assert_allclose(
                    memory.view(dtype), expected, tolerance, tolerance, err_msg=name
                )


def test_the_rest_is_refused_in_words():
    lines = [
        '#include "kernel_operator.h"',
        "using namespace AscendC;",
        "LocalTensor<float> f; LocalTensor<int32_t> i; GlobalTensor<float> g;",
    ]
    first = len(lines) + 1
    lines += [f"void f{number}() {{ (void){call}; }}" for number, call in enumerate(REFUSED)]
    command = [*COMPILE, "-fsyntax-only", "-x", "c++", "-"]
    done = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    errors = re.findall("error: (.*)", done.stderr)
    assert [each for each in errors if "the cpu back end" not in each] == []
    blamed = {int(line) - first for line in re.findall(r"<stdin>:(\d+):", done.stderr)}
    assert [call for number, call in enumerate(REFUSED) if number not in blamed] == []
