import json

import pytest

ALL = "lint,core,devkit,gate,norm,loss,api,install,torch"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ops/norm/src/ascops_norm/rms_norm/kernel.h", "lint,norm,api,torch"),
        ("ops/norm/meson.build", "lint,norm,api,install,torch"),
        ("ops/norm/tests/test_rms_norm.py", "lint,norm"),
        ("ops/norm/tests/peers/test_onnx.py", "lint,torch"),
        ("ops/norm/api.json", "lint,api"),
        ("ops/norm/OWNERS", "lint,gate"),
        ("ops/unknown/a.py", ALL),
        ("core/src/ascops/a.py", ALL),
        ("sdk/include/kernel_operator.h", ALL),
        ("devkit/tests/test_scaffold.py", "lint,devkit"),
        ("gate/tests/test_votes.py", "lint,gate"),
        ("gate/src/ascops_gate/_git.py", "lint,gate,api,install"),
        ("README.md", "lint,install,torch"),
        ("ops/norm/README.md", "lint,install,torch"),
        ("docs/pytorch.md", "lint,install,torch"),
        ("tests/abuse/judge.py", "lint,install"),
        ("pyproject.toml", ALL),
    ],
)
def test_a_path_needs_its_environments(checkout, cli, path, expected):
    checkout.change(path)
    result = cli("affected", "--base", "main")
    assert (result.status, result.out) == (0, f"{expected}\n")


def test_a_rename_needs_both_categories(checkout, cli):
    checkout.change()
    checkout.commit({"ops/norm/kernel.h": None, "ops/loss/kernel.h": "// kernel\n"})
    result = cli("affected", "--base", "main", "--json")
    assert json.loads(result.out) == ["lint", "norm", "loss", "api", "torch"]


def test_uncommitted_work_counts_unless_a_head_is_given(checkout, cli):
    checkout.write({"ops/norm/kernel.h": "edited", "ops/loss/tests/test_new.py": ""})
    assert cli("affected", "--base", "main").out == "lint,norm,loss,api,torch\n"
    assert cli("affected", "--base", "main", "--head", "HEAD", "--json").out == "[]\n"


def test_the_environments_come_from_tox_ini(checkout, cli):
    checkout.write({"tox.ini": None})
    result = cli("affected", "--base", "main")
    assert result.status == 2
    assert "tox.ini: must give `env_list`" in result.err
