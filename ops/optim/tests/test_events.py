"""The checker notices when an optimizer's kernel loses one of its events."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_optim.inplace_apply_rms_prop import tiling
from ascops_optim.inplace_apply_rms_prop.definition import InplaceApplyRMSProp


@pytest.fixture(params=["ascend910b", "ascend950"])
def chip(request):
    with ascops.using(backend="checked", platform=request.param):
        yield


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Points RMSProp at a copy of its sources, and gives a function that edits that copy."""
    folder = Path(tiling.__file__).parent
    for name in (folder.name, "_shared"):
        shutil.copytree(folder.with_name(name), tmp_path / name)
    # A quoted include is looked for beside its includer first.
    helpers = Path(__file__).parents[1] / "sdk/include/ascops"
    shutil.copytree(helpers, tmp_path / "_shared/ascops")
    monkeypatch.setattr(tiling, "_SOURCE", ascops.KernelSource(tmp_path / folder.name / "x"))

    def replace(name, old, new=""):
        path = tmp_path / "_shared" / name
        text = path.read_text()
        assert text.count(old) == 1
        path.write_text(text.replace(old, new))

    return replace


def step():
    var, ms, mom, grad = np.float16([[0], [0], [0], [1]])
    lr, rho, momentum, epsilon = np.float16([[1], [0.75], [0], [0.75]])
    InplaceApplyRMSProp()(var, ms, mom, lr, rho, momentum, epsilon, grad)
    return var[0]


def racing_lines():
    """For the first finding, the source text behind each of its two accesses."""
    with pytest.raises(ascops.KernelError) as caught:
        step()
    return [
        " ".join(line.text for line in each.lines) for each in caught.value.findings[0].accesses
    ]


def test_the_kernel_is_clean_as_it_stands(chip):
    assert step() == -1


@pytest.mark.parametrize(
    ("event", "calls"), [("MTE2_V", ("CopyIn(", "Widen(")), ("V_S", ("Widen(", "GetValue("))]
)
def test_widening_the_scalars_needs_both_events(chip, edit, event, calls):
    before = {"MTE2_V": "0) {\n    ", "V_S": "}\n    "}[event]
    edit("scalars.h", f"{before}Order<HardEvent::{event}>();", before)
    lines = racing_lines()
    assert len(lines) == 2
    assert all(any(call in text for text in lines) for call in calls)


def test_copying_a_result_out_needs_its_event(chip, edit):
    queued = "queue_.EnQue(computed);\n    LocalTensor<T> tile = queue_.template DeQue<T>();"
    edit("ascops/tiles.h", queued, "LocalTensor<T> tile = computed;")
    lines = racing_lines()
    assert len(lines) == 2
    assert all(any(call in text for text in lines) for call in ("Cast(", "CopyOut("))
