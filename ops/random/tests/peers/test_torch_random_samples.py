"""Every replacement on PyTorch's own samples.

The streams differ, so a result must agree with PyTorch's in all but its draws. A refusal fails.
"""

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db

import ascops_random.torch as ours

each_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])


def samples(name, dtype, variant="", requires_grad=False):
    (info,) = (op for op in op_db if (op.name, op.variant_test_name) == (name, variant))
    found = list(info.reference_inputs("cpu", dtype, requires_grad=requires_grad))
    assert found
    return found


def both(function, peer, sample):
    """Our result, which must be laid out as PyTorch's is."""
    given = (sample.input.clone(), sample.input.clone())
    y, expected = (
        f(x, *sample.args, **sample.kwargs) for f, x in zip((function, peer), given, strict=True)
    )
    assert_alike(y, expected)
    assert (y is given[0]) == (expected is given[1])
    return y


def assert_alike(y, expected):
    for facet in ("shape", "dtype", "requires_grad"):
        assert getattr(y, facet) == getattr(expected, facet)
    assert y.stride() == expected.stride()


def assert_is_dropout(x, y, p, training):
    (factors,) = torch.autograd.grad(y, x, torch.ones_like(y))
    scale = 1 if not training else 1 / (1 - p) if p < 1 else 0
    kept = factors != 0
    assert kept.all() or (training and p > 0)
    assert_close(factors, (kept * scale).to(x.dtype))
    assert_close(y, (x.double() * kept * scale).to(x.dtype))


@each_dtype
def test_dropout(dtype):
    for sample in samples("nn.functional.dropout", dtype, requires_grad=True):
        for inplace in (False, True):
            sample.kwargs["inplace"] = inplace
            y = both(ours.dropout, F.dropout, sample)
            options = {"p": 0.5, "training": True} | sample.kwargs
            assert_is_dropout(sample.input, y, options["p"], options["training"])


@pytest.mark.parametrize("training", [True, False])
def test_the_module(training):
    """On the samples of the function, since module_db has none of its own."""
    assert not any(each.module_cls is torch.nn.Dropout for each in module_db)
    for sample in samples("nn.functional.dropout", torch.float32, requires_grad=True):
        p = sample.kwargs.get("p", 0.5)
        y = ours.Dropout(p).train(training)(sample.input)
        assert_alike(y, torch.nn.Dropout(p).train(training)(sample.input))
        assert_is_dropout(sample.input, y, p, training)


@each_dtype
def test_uniform_(dtype):
    for sample in samples("uniform", dtype):
        y, (low, high) = both(ours.uniform_, torch.Tensor.uniform_, sample), sample.args
        assert ((low <= y) & ((y < high) | (low == high == y.max()))).all()


@each_dtype
def test_normal_(dtype):
    for sample in samples("normal", dtype, "in_place"):
        y, (mean, std) = both(ours.normal_, torch.Tensor.normal_, sample), sample.args
        assert ((y - mean).abs() < 6 * std).all()
        assert not torch.equal(y, sample.input)


@each_dtype
def test_rand(dtype):
    """On the samples of `randn`, since op_db has none for `rand`."""
    for sample in samples("randn", dtype, requires_grad=True):
        y = ours.rand(sample.input, *sample.args, **sample.kwargs)
        assert_alike(y, torch.rand(sample.input, *sample.args, **sample.kwargs))
        assert ((y >= 0) & (y < 1)).all()


@each_dtype
def test_bernoulli(dtype):
    for sample in samples("bernoulli", dtype, requires_grad=True):
        y = both(ours.bernoulli, torch.bernoulli, sample)
        assert ((y == 0) | (y == 1)).all()
        (gradient,) = torch.autograd.grad(y.sum(), sample.input)
        assert_close(gradient, torch.zeros_like(y))


@each_dtype
def test_multinomial(dtype):
    for sample in samples("multinomial", dtype, requires_grad=True):
        y = both(ours.multinomial, torch.multinomial, sample)
        assert (sample.input.gather(-1, y) > 0).all()
        assert sample.kwargs.get("replacement") or y.sort().values.diff().all()
