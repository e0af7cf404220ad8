import pytest

import ascops
from ascops_devkit import Kernel


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("AscendC::MmadMx(t, t, t, {});", "lacks MmadMx: it is a part of the cube"),
        ("DataCopyPad(t, t, {}, AscendC::Nd2NzParams());", "lacks DataCopyPad from UB to L1"),
        ("TransData(t, t, 8);", "lacks TransData: it belongs to the high-level library"),
        ("AscendC::TPipe().InitSpmBuffer(32);", "lacks InitSpmBuffer"),
        ("AscendC::RpSort16(t, t, 1);", "lacks RpSort16: it is a call that neither chip has"),
        ('\n#include "lib/hccl/hccl.h"\n', "lacks lib/hccl/hccl.h"),
        ("AscendC::ListTensorDesc list;", 'needs #include "kernel_operator_list_tensor_intf.h"'),
        ("DTYPE_Y y;", "DTYPE_Y is the vendor's build's to define"),
    ],
)
def test_what_is_absent_is_named(tmp_path, code, words):
    source = tmp_path / "run.cpp"
    source.write_text(
        f'#include "kernel_operator.h"\nAscendC::LocalTensor<float> t;\nvoid run() {{ {code} }}'
    )
    with pytest.raises(ascops.KernelError, match=words):
        Kernel(source).run()


def test_an_absent_name_in_a_template_is_named(tmp_path):
    (tmp_path / "run.cpp").write_text("template <int> void f() { set_mask_norm(); }\nvoid run() {}")
    with pytest.raises(ascops.KernelError, match="lacks set_mask_norm: it is the compiler's"):
        Kernel(tmp_path / "run.cpp").run()


def test_a_misspelt_name_gets_no_excuse(tmp_path):
    (tmp_path / "run.cpp").write_text("void run() { Sigmod(); }")
    with pytest.raises(ascops.KernelError, match="Sigmod") as caught:
        Kernel(tmp_path / "run.cpp").run()
    assert "lacks" not in str(caught.value)
