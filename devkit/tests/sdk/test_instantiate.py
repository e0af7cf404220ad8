"""The `// Build:` lines of a kernel source."""

import re
import subprocess
import sys

import pytest

from ascops_devkit._sdk import SDK


def instantiate(folder, text, *patterns):
    kernel, output = folder / "kernel.cpp", folder / "out.cpp"
    kernel.write_bytes(text.encode())
    command = [sys.executable, SDK / "instantiate.py", kernel, output, *patterns]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stderr if done.returncode else re.findall(r'\{"(.*?)"', output.read_text())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("// Build: f\n// Build for AVX-512 too.\n", ["f"]),
        ("// Build: f<FLOATS>", ["f<float>", "f<half>", "f<bfloat16_t>"]),
        (
            "// Build: {f|g}<{INDICES|half}>",
            [f"{name}<{t}>" for name in "fg" for t in ("int32_t", "int64_t", "half")],
        ),
        ("\ufeff//Build : f< half,{ 1 | -2 } > \r\n", ["f<half, 1>", "f<half, -2>"]),
        ("// Build: f<half>\nint i;\n  // Build: f<{half|float}>\n", ["f<half>", "f<float>"]),
    ],
)
def test_a_line_names_every_combination_once(tmp_path, text, names):
    assert instantiate(tmp_path, text) == names


def test_mixed_floats_pair_each_type_with_itself_and_with_float(tmp_path):
    pairs = {f"f<{t}, {u}>" for t in ("float", "half", "bfloat16_t") for u in (t, "float")}
    assert set(instantiate(tmp_path, "// Build: f<MIXED_FLOATS>")) == pairs


def test_the_package_may_name_more(tmp_path):
    assert instantiate(tmp_path, "// Build: f", "{g|h}") == ["f", "g", "h"]


@pytest.mark.parametrize("pattern", ["", "f<{half>", "f, g", "f<half> g<half>", "f<half|float>"])
def test_a_bad_pattern_is_refused_at_its_line(tmp_path, pattern):
    message = instantiate(tmp_path, f"int i;\n// Build: {pattern}\n")
    assert "kernel.cpp:2: error: a Build line must have one pattern" in message
    assert repr(pattern) in message


def test_a_source_must_name_something(tmp_path):
    assert "name its entries in a line such as" in instantiate(tmp_path, "// build f\n")


@pytest.mark.parametrize(
    ("code", "families"),
    [
        ("void f() { Add(y, a, b, n); Exp(y, y, n); Axpy(y, a, 2, n); /* ; Sin(y, a) */ }", []),
        ("struct Sigmoid {}; struct SumParams {}; int n = Ceil(a, 8) * row.Sum(x);", []),
        (
            "void f() { if (n) Sigmoid (y, a, n); else Exp<T, 9>(y, a, n); }",
            ["activations", "maths"],
        ),
        ("void f() { ReduceSum<T, Pattern :: Reduce::AR>(y, a, shape, true); }", ["reduce"]),
        ("template <class T> class RmsNorm {}; void f() { RmsNorm<half> op; }", []),
        (
            "struct Sin {}; using AscendC::Sin; void f() { return Xor(y, a, b); }",
            ["logic", "maths"],
        ),
        ('#include "own.h"\n', ["broadcast"]),
    ],
)
def test_a_kernel_gets_the_high_level_calls_that_it_names(tmp_path, code, families):
    (tmp_path / "own.h").write_text('#include "own.h"\nvoid g() { AscendC::Arange(y, 0, 1, n); }')
    instantiate(tmp_path, f"// Build: f\n{code}")
    assert re.findall(r"highlevel/(\w+)", (tmp_path / "out.cpp").read_text()) == families


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("__mix__(1, 2) void f();", "__mix__(1, 2)"),
        ("__cube__ void f() { if ASCEND_IS_AIC {} }", "ASCEND_IS_AIC"),
    ],
)
def test_a_source_that_would_need_two_builds_is_refused(tmp_path, code, name):
    assert f"so it has no {name} here" in instantiate(tmp_path, f"// Build: f\n{code}")
