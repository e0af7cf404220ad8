"""The checker notices when an optimizer's kernel loses one of its events."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_optim.inplace_apply_rms_prop import definition


@pytest.fixture(params=["ascend910b", "ascend950"])
def chip(request):
    with ascops.using(backend="checked", platform=request.param):
        yield


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Points RMSProp at a copy of its sources, and gives a function that edits that copy."""
    folder = Path(definition.__file__).parent
    for name in (folder.name, "_shared"):
        shutil.copytree(folder.with_name(name), tmp_path / name)
    # A quoted include is looked for beside its includer first.
    helpers = Path(__file__).parents[1] / "sdk/include/ascops"
    shutil.copytree(helpers, tmp_path / "_shared/ascops")
    for inner in ("ascops/ascops", "ascops/formula/ascops"):
        (tmp_path / "_shared" / inner).symlink_to(tmp_path / "_shared/ascops")
    monkeypatch.setattr(definition, "__file__", str(tmp_path / folder.name / "definition.py"))

    def replace(name, old, new=""):
        path = tmp_path / "_shared" / name
        text = path.read_text()
        assert text.count(old) == 1
        path.write_text(text.replace(old, new))

    return replace


def step():
    var, ms, mom, grad = np.float16([[0], [0], [0], [1]])
    lr, rho, momentum, epsilon = np.float16([[1], [0.75], [0], [0.75]])
    definition.InplaceApplyRMSProp()(var, ms, mom, lr, rho, momentum, epsilon, grad)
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


@pytest.mark.parametrize("chip", ["ascend910b"], indirect=True)  # The 950 orders its own.
def test_a_value_needs_the_barrier_before_it(chip, edit):
    edit("ascops/formula/compute.h", "{ AscendC::PipeBarrier<PIPE_V>(); }", "{}")
    lines = racing_lines()
    assert len(lines) == 2
    assert all("AscendC::" in text for text in lines)


def test_copying_a_result_out_needs_its_event(chip, edit):
    queued = "out_queue_.EnQue(out_);\n      auto buffer = out_queue_.template DeQue<uint8_t>();"
    edit("ascops/formula/queues.h", queued, "auto buffer = out_;")
    lines = racing_lines()
    assert len(lines) == 2
    assert all(any(call in text for text in lines) for call in ("Cast(", "DataCopyPad("))
