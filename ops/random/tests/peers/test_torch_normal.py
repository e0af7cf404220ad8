"""The replacement for torch.normal."""

import pytest
import torch

import ascops
import ascops_random
from ascops.torch import as_array, as_tensor, numpy_dtype
from ascops_random.torch import normal


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.float64])
@pytest.mark.parametrize("seed", [0, -1, 2**64 - 5])
def test_a_seed_gives_the_numpy_functions_values(dtype, seed):
    stream = {"seed": seed, "offset": 4}
    expected = ascops_random.normal(0.3, 1.7, (3, 5), dtype=numpy_dtype(dtype), **stream)
    assert torch.equal(normal(0.3, 1.7, (3, 5), dtype=dtype, **stream), as_tensor(expected))
    mean, std = torch.randn(3, 1, dtype=dtype), torch.rand(5, dtype=dtype)
    expected = ascops_random.normal(as_array(mean), as_array(std), **stream)
    assert torch.equal(normal(mean, std, **stream), as_tensor(expected))


def test_pytorchs_generators_decide_the_values():
    torch.manual_seed(3)
    first, second = normal(0, 1, (8,)), normal(0, 1, (8,))
    assert not torch.equal(first, second)
    state = torch.get_rng_state()
    assert torch.equal(normal(0, 1, (8,), generator=torch.Generator().manual_seed(3)), first)
    normal(0, 1, (8,), seed=1)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    "arguments",
    [
        (1.0, 2.0, (2, 0)),
        (torch.ones(3).half(),),
        (1.0, torch.ones(2, 3).bfloat16()),
        (torch.ones(4, 1), torch.ones(5)),
        (torch.tensor(1.0).double(), 2),
    ],
)
def test_shape_and_dtype_are_pytorchs(arguments):
    ours, theirs = normal(*arguments), torch.normal(*arguments)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)


def test_gradients_are_pytorchs():
    operands = torch.ones(4, 1, requires_grad=True), torch.ones(5, requires_grad=True)
    gradients = [torch.autograd.grad(f(*operands).sum(), operands) for f in (normal, torch.normal)]
    torch.testing.assert_close(*gradients)
    assert normal(0, 1, (2,), requires_grad=True).requires_grad


@pytest.mark.parametrize("out", [torch.empty(0).half(), torch.empty(3, 2).half().T])
def test_out(out):
    assert normal(0, 1, (2, 3), out=out, seed=5) is out
    assert torch.equal(out, normal(0, 1, (2, 3), dtype=torch.float16, seed=5))
    assert out._version > 0


def test_one_compiled_graph_draws_anew_for_every_shape():
    compiled = torch.compile(
        lambda mean: normal(mean, 2.0), backend="aot_eager", fullgraph=True, dynamic=True
    )
    draws = []
    compiled(torch.ones(2))
    for function in (compiled, lambda mean: normal(mean, 2.0)):
        torch.manual_seed(0)
        with torch.compiler.set_stance("fail_on_recompile"):
            draws.append(torch.cat([function(torch.ones(rows)) for rows in (3, 3, 8)]))
    assert torch.equal(*draws)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"std": -1.0}, "std is -1.0"),
        ({"std": torch.ones(3), "size": None, "mean": torch.ones(2)}, r"std is \(3,\)"),
        ({"mean": torch.ones(3)}, r"mean is \(3,\), size is \(2,\)"),
        ({"mean": "0"}, "mean is '0'"),
        ({"dtype": torch.int32}, "dtype is int32"),
        ({"device": "meta"}, "device is meta"),
        ({"seed": 1, "generator": torch.Generator()}, "seed is 1"),
        ({"seed": 2**64}, "seed must be an int of at most 64 bits"),
        ({"out": torch.empty(3)}, r"out is \(3,\)"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ascops.AscopsError, match=rf"\[normal\] .*{message}"):
        normal(**{"size": (2,)} | change)
