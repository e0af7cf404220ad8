import pytest

KERNEL = "ops/norm/kernel.cpp"


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("int i = Simt::GetThreadIdx();", "use threadIdx"),
        ("int i = AscendC::Simt::AtomicAdd(p, 1);", "use asc_atomic_add"),
        ("int i = Simt::WarpShflDownSync(v, 1);", "use asc_shfl_down"),
        ("float y = Simt::Log1p(x);", "use log1pf"),
        ("using namespace AscendC::Simt;", "use the C-style names"),
    ],
)
def test_the_older_simt_interface_is_refused_with_its_replacement(tool, code, advice):
    result = tool("lint_cpp.py", files={KERNEL: f"/* two\n   lines */\n{code}\n"})
    assert result.returncode == 1
    assert f"{KERNEL}:3: " in result.stdout
    assert advice in result.stdout


def test_comments_and_the_devkit_may_name_it(tool):
    files = {KERNEL: "// Not Simt::Exp.\n", "devkit/simt.h": "float y = Simt::Exp(x);\n"}
    assert tool("lint_cpp.py", files=files).returncode == 0


def test_bad_format_fails_until_fixed(tool):
    result = tool("lint_cpp.py", files={"core/a.cpp": "int  a ;\n"})
    assert result.returncode == 1
    assert "core/a.cpp" in result.stderr
    tool("lint_cpp.py", "--fix")
    assert tool("lint_cpp.py").returncode == 0


@pytest.mark.parametrize(
    ("header", "included", "fault"),
    [
        ("ascendc/a.h", "engine/b.h", None),
        ("ascendc/a.h", "simt_api/b.h", None),
        ("engine/simd/a.h", "model/b.h", "engine/simd/a.h:2: engine may include only"),
        ("kernel_operator.h", "ascops/b.h", "ascops/b.h is not"),
        ("types/a.h", "../engine/b.h", "../engine/b.h is not"),
        ("other/a.h", "types/b.h", "other is in no layer"),
    ],
)
def test_a_header_includes_nothing_above_its_layer(tool, header, included, fault):
    files = {f"sdk/include/{header}": f'#pragma once\n#include "{included}"\n'}
    result = tool("lint_cpp.py", files=files)
    assert result.returncode == bool(fault)
    assert (fault or "") in result.stdout
