"""The PyTorch functions, against the ones that they replace run in float64."""

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

import ascops
import ascops_loss.torch as ours

every_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
every_reduction = pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
both_functions = pytest.mark.parametrize("name", ["cross_entropy", "nll_loss"])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def results(function, x, *arguments, **options):
    x = x.detach().requires_grad_()
    loss = function(x, *arguments, **options)
    grad = (torch.arange(loss.numel()) % 3 + 0.5).view(loss.shape).to(loss.dtype)
    return loss, *torch.autograd.grad(loss, x, grad)


def assert_same(name, x, *arguments, **options):
    wide = {k: v.double() if isinstance(v, torch.Tensor) else v for k, v in options.items()}
    expected = results(getattr(F, name), x.double(), *arguments, **wide)
    actual = results(getattr(ours, name), x, *arguments, **options)
    assert_close(actual, [each.to(x.dtype) for each in expected], equal_nan=True)


@both_functions
@every_dtype
@every_reduction
@pytest.mark.parametrize(
    "shape", [(5,), (9, 4099), (3, 5, 4), (2, 5, 3, 2), (2, 5, 1, 3, 2), (0, 5)]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_class_losses(name, dtype, reduction, shape, weighted):
    classes = shape[len(shape) > 1]
    target = torch.randint(classes, shape[:1] + shape[2:] if len(shape) > 1 else ())
    target.view(-1)[1::3] = -100
    weight = 2.0 ** torch.randint(3, (classes,)).to(dtype) if weighted else None
    assert_same(name, torch.randn(shape, dtype=dtype), target, weight=weight, reduction=reduction)


@both_functions
@every_reduction
@pytest.mark.parametrize("target", [[2, 2, 2], [0, 2, 1]])
def test_ignoring_a_class_or_every_row(name, reduction, target):
    x = torch.randn(4, 3).T
    x[1, 0] = -torch.inf  # In an ignored row.
    assert_same(name, x, torch.tensor(target), ignore_index=2, reduction=reduction)


def test_a_scaled_float16_gradient_does_not_underflow():
    x, target = torch.zeros(512, 1024, dtype=torch.float16), torch.zeros(512, dtype=torch.long)
    _, grad = results(lambda x: ours.cross_entropy(x, target) * 1024, x)
    assert grad[0, 1] == 0.5 * 1024 / 512 / 1024


@both_functions
def test_a_float16_mean_of_more_rows_than_float16_can_count(name):
    x, target = -torch.ones(1 << 17, 2, dtype=torch.float16), torch.zeros(1 << 17, dtype=torch.long)
    expected = results(getattr(F, name), x.double(), target)
    assert_close(
        results(getattr(ours, name), x, target), [e.half() for e in expected], rtol=0, atol=0
    )


@both_functions
def test_autocast_gives_float32(name):
    arguments = (torch.randn(6, 33).bfloat16(), torch.randint(33, (6,)), torch.rand(33))
    with torch.autocast("cpu"):
        actual, expected = (getattr(module, name)(*arguments) for module in (ours, F))
    assert actual.dtype == expected.dtype
    assert_close(actual, getattr(F, name)(arguments[0].float(), *arguments[1:]))


def test_the_registered_cross_entropy_has_a_gradient():
    x, labels = torch.randn(6, 33), torch.randint(33, (6,))
    op = torch.ops.ascops.sparse_softmax_cross_entropy_with_logits
    expected = results(F.cross_entropy, x, labels, reduction="none")
    assert_close(results(lambda x: op(x, labels)[0], x), expected)


def ctc_problem(steps=8, batch=3):
    log_probs = torch.randn(steps, batch, 5).log_softmax(2)
    lengths = torch.tensor([[steps, steps - 2, 5, 6, 4], [3, 0, 2, 1, 2]])[:, :batch]
    return log_probs, torch.randint(1, 5, (batch, 4)), *lengths


@every_dtype
@every_reduction
def test_ctc(dtype, reduction):
    log_probs, *rest = ctc_problem()
    assert_same("ctc_loss", log_probs.to(dtype), *rest, reduction=reduction)


@every_reduction
def test_ctc_takes_every_form(reduction):
    x = ctc_problem()[0]
    targets = torch.tensor([0, 0, 1, 2, 3], dtype=torch.int32)
    assert_same("ctc_loss", x, targets, (8, 7, 5), [3, 0, 2], blank=4, reduction=reduction)
    lengths = torch.tensor(7), torch.tensor(3)
    assert_same("ctc_loss", x[:, 0], targets[2:], *lengths, reduction=reduction)


def test_ctc_of_an_impossible_target():
    x, targets, _, labels = ctc_problem()
    arguments = (targets, torch.tensor([2, 8, 8]), labels)
    assert ours.ctc_loss(x, *arguments) == torch.inf
    assert_same("ctc_loss", x, *arguments, zero_infinity=True)


def class_problem(rows, classes):
    return torch.randn(rows, classes), torch.arange(rows).where(torch.arange(rows) != 1, -100)


@pytest.mark.parametrize(
    ("name", "problem"),
    [("cross_entropy", class_problem), ("nll_loss", class_problem), ("ctc_loss", ctc_problem)],
)
def test_one_compiled_graph_serves_every_shape(name, problem):
    function = getattr(ours, name)
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True, dynamic=True)
    first, second = ((8, 3), (11, 2)) if name == "ctc_loss" else ((3, 8), (5, 11))
    for sizes, stance in ((first, "default"), (second, "fail_on_recompile")):
        arguments = [tensor.clone() for tensor in problem(*sizes)]
        with torch.compiler.set_stance(stance):
            assert_close(results(compiled, *arguments), results(function, *arguments))


@both_functions
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": torch.tensor([0, 3])}, r"ignore_index \(-100\): target\[1\] is 3"),
        ({"target": torch.ones(2)}, "target must hold integers"),
        ({"target": torch.tensor([0])}, r"target is \(1,\)"),
        ({"input": torch.ones(2, 3).double()}, "input is torch.float64"),
        ({"weight": torch.ones(4)}, r"weight is \(4,\)"),
        ({"reduction": "batchmean"}, "reduction is 'batchmean'"),
        ({"size_average": "no"}, "size_average must be a bool or None"),
    ],
)
def test_refusals(name, change, message):
    with pytest.raises(ascops.AscopsError, match=message):
        getattr(ours, name)(**{"input": torch.ones(2, 3), "target": torch.tensor([0, 1])} | change)


@both_functions
def test_a_trained_weight_is_refused(name):
    weight = torch.ones(3, requires_grad=True)
    with pytest.raises(ascops.ArgumentError, match="weight has no gradient"):
        getattr(ours, name)(torch.ones(2, 3), torch.tensor([0, 1]), weight)


@both_functions
@pytest.mark.parametrize("legacy", [{"size_average": False}, {"reduce": False}, {"reduce": True}])
def test_the_deprecated_arguments_choose_the_reduction(name, legacy):
    with pytest.warns(UserWarning, match="deprecated"):
        assert_same(name, *class_problem(3, 4), **legacy)


@every_dtype
@every_reduction
@pytest.mark.parametrize("shape", [(5,), (9, 4099), (2, 5, 3, 2), (0, 5)])
@pytest.mark.parametrize("soft", [False, True])
def test_label_smoothing_and_probabilities(dtype, reduction, shape, soft):
    x, classes = torch.randn(shape, dtype=dtype), shape[len(shape) > 1]
    target = torch.randint(classes, shape[:1] + shape[2:] if len(shape) > 1 else ())
    target.view(-1)[1::3] = -100
    options = {"reduction": reduction, "label_smoothing": 0.25}
    options["weight"] = 2.0 ** torch.randint(3, (classes,)).to(dtype)
    if not soft:
        assert_same("cross_entropy", x, target, **options)
        return
    target = torch.randn(shape).softmax(int(len(shape) > 1)).to(dtype)
    assert_same("cross_entropy", x, target=target, **options)
    wide = options | {"weight": options["weight"].double()}
    expected = results(lambda t: F.cross_entropy(x.double(), t, **wide), target.double())
    actual = results(lambda t: ours.cross_entropy(x, t, **options), target)
    assert_close(actual, [each.to(dtype) for each in expected], equal_nan=True)


def test_probabilities_under_autocast_stay_float32_and_the_layout_stays():
    x = torch.randn(2, 5, 3, 2).bfloat16().contiguous(memory_format=torch.channels_last)
    target = torch.rand(2, 5, 3, 2)
    with torch.autocast("cpu"):
        loss, grad = results(ours.cross_entropy, x, target)
    assert_close(loss, F.cross_entropy(x.float(), target))
    assert grad.stride() == x.stride()


def test_probabilities_cannot_be_ignored():
    with pytest.raises(ascops.ArgumentError, match="ignore_index is 0"):
        ours.cross_entropy(torch.ones(2, 3), torch.ones(2, 3), ignore_index=0)


@pytest.mark.parametrize(
    "function",
    [
        ours.cross_entropy,
        lambda x, target: torch.ops.ascops.cross_entropy_loss(x, target)[0],
        lambda x, target: torch.ops.ascops.sparse_softmax_cross_entropy_with_logits(x, target)[0],
    ],
)
def test_cross_entropy_has_no_second_derivative(function):
    x = torch.randn(2, 3, requires_grad=True)
    loss = function(x, torch.tensor([0, 1])).sum()
    (grad,) = torch.autograd.grad(loss, x, create_graph=True)
    with pytest.raises(RuntimeError, match="second derivative"):
        (grad.square().sum() + loss).backward()


def test_upstreams_cross_entropy_has_a_gradient():
    x, target = class_problem(4, 7)
    expected = results(F.cross_entropy, x, target, reduction="none", label_smoothing=0.2)
    op = torch.ops.ascops.cross_entropy_loss
    assert_close(
        results(lambda x: op(x, target, reduction="none", label_smoothing=0.2)[0], x), expected
    )


def test_cross_entropy_refuses_a_complex_weight_and_a_huge_ignore_index():
    x, target = torch.zeros(2, 3), torch.tensor([0, 1])
    with pytest.raises(ascops.DTypeError, match=r"weight is torch\.complex64"):
        ours.cross_entropy(x, target, torch.ones(3, dtype=torch.complex64))
    with pytest.raises(ascops.ArgumentError, match=f"ignore_index is {2**63}"):
        ours.cross_entropy(x, target, ignore_index=2**63)


def test_an_ignored_row_of_minus_infinity_has_no_gradient():
    x = torch.tensor([[0, 0], [-torch.inf, -torch.inf]])
    _, grad = results(ours.cross_entropy, x, torch.tensor([0, -100]))
    assert grad.tolist() == [[-0.25, 0.25], [0, 0]]


def assert_gradient(operator, function, x, scale=1.0, atol=1e-7):
    """That of `operator` is that of `function` in float64, rounded once or twice."""
    x, wide = x.requires_grad_(), x.detach().double().requires_grad_()
    loss = operator(x)[0]
    loss.backward(torch.full_like(loss, scale))
    (function(wide).sum() * scale).backward()
    assert_close(x.grad, wide.grad.to(x.dtype), rtol=torch.finfo(x.dtype).eps, atol=atol)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_nll_operators_gradient_over_many_rows(dtype, weighted):
    target = torch.randint(-1, 3, (100_000,))
    weight = torch.tensor([1, 2, 3], dtype=dtype) if weighted else None
    assert_gradient(
        lambda x: torch.ops.ascops.nll_loss(x, target, weight, ignore_index=-1),
        lambda x: F.nll_loss(x, target, weight.double() if weighted else None, ignore_index=-1),
        torch.randn(100_000, 3).to(dtype),
        scale=1024,
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_ctc_operators_gradient_over_many_steps(dtype):
    rest = torch.randint(1, 20, (2, 30)), torch.tensor([200, 180]), torch.tensor([30, 11])
    assert_gradient(
        lambda x: torch.ops.ascops.ctc_loss_v2(x, *rest),
        lambda x: F.ctc_loss(x, *rest, reduction="none"),
        torch.randn(200, 2, 20).log_softmax(2).to(dtype),
        atol=1e-4,  # The error of the recursion in float32.
    )


def test_the_softmax_operators_gradient_keeps_small_values_under_a_scaled_loss():
    target = torch.randint(1000, (4,))
    assert_gradient(
        lambda x: torch.ops.ascops.sparse_softmax_cross_entropy_with_logits(x, target),
        lambda x: F.cross_entropy(x, target, reduction="none"),
        (4 * torch.randn(4, 1000)).half(),
        scale=4096,
    )
