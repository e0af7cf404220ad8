"""`ascops run`, which needs real operators."""

import io
import json

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ascops._cli import main
from ascops_norm import rms_norm

X = np.arange(24, dtype=np.float32).reshape(3, 8)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.asfortranarray(X).astype(">f4"))
    np.save("gamma.npy", X[1])
    np.save("doubles.npy", np.ones(8))
    (tmp_path / "notes.npy").write_text("not an array")


def test_the_example_reports_and_writes_nothing(capsys, tmp_path):
    assert main(["run", "RmsNorm"]) == 0
    text = capsys.readouterr().out
    for part in ("rstd: float32 (8, 128, 1)", "whole_rows on host", " ms", "largest difference"):
        assert part in text
    assert main(["run", "Cast", "dst_type=float16", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["outputs"]["y"]["dtype"] == "float16"
    assert 0 < report["largest_difference"]["y"] <= 2**-9
    assert not list(tmp_path.glob("*.npz"))


def test_a_name_that_the_terminal_cannot_show(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr("sys.stdout", terminal)
    assert main(["run", "RmsNorm", "x.npy", "gamma.npy", "-o", "\u00e9.npz"]) == 0
    assert b"\\xe9.npz" in terminal.buffer.getvalue()


@pytest.mark.parametrize("inputs", [["x.npy", "gamma.npy"], ["gamma=gamma.npy", "x.npy"]])
def test_files_in_and_out(inputs):
    assert main(["run", "rms_norm", *inputs, "-o", "result.npz", "epsilon=0.5"]) == 0
    with np.load("result.npz") as result:
        assert result.files == ["y", "rstd"]
        np.testing.assert_array_equal(result["y"], rms_norm(X, X[1], 0.5))


def test_bfloat16_survives_both_formats():
    np.save("b.npy", X.astype(bfloat16))
    assert main(["run", "Cast", "b.npy", "dst_type=bfloat16"]) == 0
    with np.load("Cast.npz") as result:
        np.testing.assert_array_equal(result["y"].view(bfloat16).astype(np.float32), X)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x.npy"], "gamma is required"),
        (["x.npy", "missing.npy"], "cannot read missing.npy"),
        (["x.npy", "notes.npy"], "cannot read notes.npy"),
        (["x.npy", "doubles.npy"], "gamma.astype('float32')"),
        (["x.npy", "gamma.npy", "x.npy"], "one too many"),
        (["x.npy", "gamma.npy", "epsilon=small"], "epsilon is 'small'"),
        (["x.npy", "gamma.npy", "eps=1"], "did you mean epsilon"),
    ],
)
def test_bad_arguments(arguments, message, capsys, tmp_path):
    assert main(["run", "RmsNorm", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("*.npz"))


def test_made_up_inputs_are_run_and_not_saved(tmp_path, capsys):
    assert main(["run", "RmsNorm", "float16[5, 64]", "gamma=float32[64]", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["inputs"] == {
        "x": {"shape": [5, 64], "dtype": "float16"},
        "gamma": {"shape": [64], "dtype": "float32"},
    }
    assert not list(tmp_path.glob("*.npz"))


def test_list_and_show_know_functions_and_pytorch_names(capsys):
    assert main(["list", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert "torch.ops.ascops.bn_infer" in [each["torch"] for each in report["operators"]]
    assert "layer_norm" in [each["name"] for each in report["functions"]]

    assert main(["show", "RmsNorm"]) == 0
    both = capsys.readouterr().out
    assert "torch.ops.ascops.rms_norm" in both
    assert "ascops_norm.rms_norm(x, gamma, epsilon=1e-06, *, out=None)" in both
    assert main(["show", "ascops_norm.layer_norm"]) == 0
    assert capsys.readouterr().out.startswith("function\n  ascops_norm.layer_norm(x, ")
