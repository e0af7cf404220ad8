"""What holds for every operator, and for every front function."""

import numpy as np
import pytest

import ascops
import ascops_loss
from ascops import ArgumentError, DTypeError, ShapeError, TilingError

OPERATORS = [each for each in ascops.operators() if type(each).__module__.startswith("ascops_loss")]
X = np.zeros((2, 3), np.float32)


@pytest.mark.parametrize(
    "operator", [each for each in OPERATORS if each.name.startswith(("NLL", "CTC"))], ids=repr
)
def test_a_chip_without_simt_is_refused(operator):
    inputs, attrs = operator.example()
    with pytest.raises(TilingError, match=r"needs SIMT, which ascend910b lacks; use .*ascend950"):
        operator.tiling(*inputs, platform="ascend910b", **attrs)


def test_results_do_not_depend_on_the_number_of_threads():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((300, 8, 40), np.float32)
    labels = rng.integers(1, 8, (300, 40))

    def results(threads):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            pairs = [
                ascops_loss.nll_loss_and_grad(x, labels),
                ascops_loss.cross_entropy_and_grad(x, labels),
                ascops_loss.cross_entropy_and_grad(x.ravel(), 5),
                ascops_loss.ctc_loss_and_grad(x, labels[:8], [300] * 8, [40] * 8),
            ]
        return [array.tobytes() for pair in pairs for array in pair]

    assert results(1) == results(3)


@pytest.mark.parametrize("name", ["nll_loss_and_grad", "cross_entropy_and_grad"])
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"input": X.astype(float)}, DTypeError, r"input.astype\('float32'\)"),
        ({"input": [[0.0]]}, DTypeError, "input must be a NumPy array"),
        ({"input": np.zeros((), np.float32)}, ShapeError, "an axis of classes"),
        ({"target": X[:, 0]}, DTypeError, "target must hold integers"),
        ({"target": [[0], [1, 2]]}, ShapeError, "rectangular"),
        ({"target": [0]}, ShapeError, r"target is \(1,\), input is \(2, 3\)"),
        ({"target": [0, 3]}, ArgumentError, r"target\[1\] is 3"),
        ({"input": X[..., None], "target": [[0], [-1]]}, ArgumentError, r"target\[1, 0\] is -1"),
        ({"weight": X[0, :2]}, ShapeError, "an element for each class"),
        ({"reduction": "average"}, ArgumentError, "reduction is 'average'"),
        ({"ignore_index": None}, ArgumentError, "ignore_index is None"),
        ({"grad_output": [1, 1]}, ShapeError, "grad_output is"),
        ({"grad_output": "one"}, DTypeError, "grad_output must"),
    ],
)
def test_bad_arguments(name, change, error, message):
    with pytest.raises(error, match=rf"\[{name}\] .*{message}"):
        getattr(ascops_loss, name)(**{"input": X, "target": [0, 1]} | change)


@pytest.mark.parametrize("name", ["nll_loss", "cross_entropy"])
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"input": X.astype(float)}, DTypeError, r"input.astype\('float32'\)"),
        ({"target": np.array([0])}, ShapeError, r"target is \(1,\), input is \(2, 3\)"),
        ({"target": np.array([0, 3])}, ArgumentError, r"target\[1\] is 3"),
        ({"weight": X[0, :2]}, ShapeError, r"weight is \(2,\), input is"),
    ],
)
def test_errors_about_plain_arrays_use_the_callers_names(name, change, error, message):
    with pytest.raises(error, match=rf"\[{name}\] .*{message}"):
        getattr(ascops_loss, name)(**{"input": X, "target": np.array([0, 1])} | change)


@pytest.mark.parametrize("function", [ascops_loss.nll_loss, ascops_loss.cross_entropy])
@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
@pytest.mark.parametrize("dtype", ascops.FLOATS, ids=str)
def test_a_list_of_labels_gives_what_an_array_does(function, reduction, dtype):
    x, target = np.arange(12).reshape(4, 3).astype(dtype), [2, 1, -100, 0]
    from_list, from_array = (
        function(x, t, reduction=reduction) for t in (target, np.array(target))
    )
    assert from_array.dtype == dtype
    np.testing.assert_array_equal(from_array, from_list, strict=True)


@pytest.mark.parametrize("function", [ascops_loss.nll_loss, ascops_loss.cross_entropy])
@pytest.mark.parametrize("backend", ["cpu", "checked"])
@pytest.mark.parametrize("classes", [3, 100, 1000, 70_000])
def test_a_bad_label_is_found_without_being_followed(function, backend, classes):
    x, weight = np.zeros((3, classes), np.float32), np.zeros(classes, np.float32)
    for label, reduction in [(classes, "none"), (-1, "sum"), (2**40, "mean"), (-(2**63), "sum")]:
        with ascops.using(backend), pytest.raises(ArgumentError, match=rf"target\[1\] is {label}"):
            function(x, np.array([0, label, -100]), weight, reduction=reduction)


@pytest.mark.parametrize("function", [ascops_loss.nll_loss, ascops_loss.cross_entropy])
def test_a_nan_in_the_input_is_no_bad_label(function):
    assert np.isnan(function(X * np.nan, np.array([2, -100])))


def test_what_is_not_supported_is_an_error():
    with pytest.raises(ArgumentError, match=r"at most 1: label_smoothing is 1\.5"):
        ascops_loss.cross_entropy(X, [0, 1], label_smoothing=1.5)
    with pytest.raises(TypeError, match="size_average"):
        ascops_loss.nll_loss(X, [0, 1], size_average=True)
