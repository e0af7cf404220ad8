import pytest

import ascops
from ascops_devkit.project.host import Host


def built(folder, code, include_dirs=()):
    (folder / "source.cpp").write_text(code)
    return Host([folder / "source.cpp"], include_dirs)


def test_missing_names_are_ours_or_the_users(tmp_path):
    code = """
        void f(gert::TilingContext* context) { context->GetMood(); }
        void g() { ge::Conjure(); }
        #include "tiling/tiling_api.h"
        matmul_tiling::Spell* tiling;
        int h() { return their_own_typo; }
    """
    with pytest.raises(ascops.KernelError) as raised:
        built(tmp_path, code).definitions()
    lacks = [line.split()[2] for line in str(raised.value).splitlines() if "ascops lacks" in line]
    assert lacks == ["GetMood.", "Conjure.", "Spell."]
    assert not raised.value.findings


@pytest.mark.parametrize(
    ("header", "words"),
    [("register/rare.h", "ascops lacks register/rare.h"), ("error_util.h", "give the checkout")],
)
def test_a_missing_header(tmp_path, header, words):
    with pytest.raises(ascops.KernelError, match=words):
        built(tmp_path, f'#include "{header}"').definitions()


def test_every_spelling_reaches_a_checkout_of_opbase_but_logs_are_ours(tmp_path):
    common = tmp_path / "include" / "op_common"
    for name, text in {
        "op_host/util/math_util.h": "#pragma once\nint theirs;",
        "log/log.h": "!",
    }.items():
        (common / name).parent.mkdir(parents=True)
        (common / name).write_text(text)
    code = """
        #include "util/math_util.h"
        #include "op_common/op_host/util/math_util.h"
        #include "log/log.h"
        int crashes = *reinterpret_cast<volatile int*>(theirs);
    """
    with pytest.raises(ascops.KernelError, match="the registrations") as raised:
        built(tmp_path, code, [tmp_path, common]).definitions()
    assert raised.value.findings[0].accesses[0].lines[0].number == 5


def test_a_source_as_windows_saves_it(tmp_path):
    code = """// 定义
        struct Op : ops::OpDef {
          Op(const char* name) : OpDef(name) { Attr("a").String("值"); }
        };
        OP_ADD(Op);
    """
    folder = tmp_path / "算子 one"
    folder.mkdir()
    head, tail = code.replace("\n", "\r\n").split("struct")
    (folder / "op.cpp").write_bytes(b"\xef\xbb\xbf" + head.encode("gbk") + f"struct{tail}".encode())
    assert Host([folder / "op.cpp"]).definitions()["Op"].attributes[0].default == "值"


def test_a_link_error_names_the_symbol_and_its_user(tmp_path):
    with pytest.raises(ascops.KernelError, match=r"source\.cpp:1: undefined reference to .nowhere"):
        built(tmp_path, "int nowhere(); int used = nowhere();").definitions()
