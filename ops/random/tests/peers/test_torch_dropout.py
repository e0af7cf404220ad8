"""The replacements for PyTorch's dropout."""

import copy
import pickle

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

import ascops
import ascops.torch
from ascops_random.torch import Dropout, dropout

either_way = pytest.mark.parametrize("inplace", [False, True])


def ones(*shape, dtype=torch.float32, last=False):
    x = torch.ones(shape, dtype=dtype)
    return (x.to(memory_format=torch.channels_last) if last else x).requires_grad_()


def value_and_gradient(function, x):
    y = function(x)
    return y.detach(), *torch.autograd.grad(y, x, torch.ones_like(y))


@either_way
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_channels_stay_last_and_backward_has_the_same_mask(dtype, inplace):
    x = ones(2, 5, 7, 9, dtype=dtype, last=True)
    y, dx = value_and_gradient(lambda x: dropout(x.clone(), 0.3, True, inplace).relu_(), x)
    assert y.stride() == dx.stride() == x.stride()
    assert torch.equal(y, dx)
    assert torch.equal(y.unique(), torch.tensor([0, 1 / 0.7], dtype=dtype))
    assert 0.2 < (y == 0).float().mean() < 0.4


@pytest.mark.parametrize("p", [0.1, 0.3, 0.999])
def test_the_scale_is_pytorchs(p):
    x = torch.ones(1 << 15)
    assert torch.equal(dropout(x, p).unique(), torch.dropout(x, p, True).unique())


@either_way
def test_the_ends_of_p(inplace):
    x = torch.tensor([1.0, -2.0], requires_grad=True)
    results = value_and_gradient(lambda x: dropout(x.clone(), 1.0, True, inplace), x)
    assert [each.tolist() for each in results] == [[0, 0], [0, 0]]
    state = torch.get_rng_state()
    assert dropout(x, 0.0, True, inplace) is dropout(x, 0.5, False, inplace) is x
    assert torch.equal(torch.get_rng_state(), state)


@either_way
def test_one_bit_an_element_is_kept_and_pytorch_makes_no_pass(inplace):
    x, saved, passes = ones(2, 8, 8, 8, last=True).clone(), [], []
    dy = torch.ones_like(x)

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            result = op(*args, **kwargs or {})
            if op.namespace == "aten" and not op.is_view and result.numel() > 2:
                passes.append(op)
            return result

    def pack(tensor):
        saved.append(tensor.nbytes)
        return tensor

    edge = torch.autograd.graph.get_gradient_edge(x)
    with Watch(), torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor):
        y = dropout(x, 0.5, True, inplace)
        torch.autograd.grad(y, edge, dy)
    assert (y is x, saved, passes) == (inplace, [1024 // 8, 8], [])


def test_in_place_on_a_view_and_on_a_leaf():
    def function(x):
        y = x.clone()
        dropout(y[:, ::2], inplace=True)
        return y

    x = ones(16, 16)
    y, dx = value_and_gradient(function, x)
    assert torch.equal(y, dx)
    assert (y[:, ::2].unique().tolist(), y[:, 1::2].unique().tolist()) == ([0, 2], [1])
    for leaf in (x, x[1:]):
        with pytest.raises(ascops.ArgumentError, match=r"\[dropout\] input must be no leaf"):
            dropout(leaf, inplace=True)
    assert (x == 1).all()


@either_way
def test_manual_seed_repeats_it(inplace):
    def draws():
        torch.manual_seed(1)
        return [dropout(torch.ones(256), inplace=inplace).tolist() for _ in range(2)]

    first, second = draws()
    assert [first, second] == draws()
    assert first != second


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_draws_the_same_mask_again(reentrant):
    x = ones(256)
    y = checkpoint(lambda x: dropout(x).square(), x, use_reentrant=reentrant)
    y.sum().backward()
    assert torch.equal(x.grad, 2 * y)


def test_under_autocast_and_grad_scaler():
    torch.manual_seed(2)
    layer, scaler = torch.nn.Linear(8, 64), torch.amp.GradScaler("cpu", init_scale=2.0**15)
    optimizer, before = torch.optim.SGD(layer.parameters(), lr=1), layer.bias.clone()
    for stepped in (False, True):  # Doubled by dropout, the first scale overflows.
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.float16):
            y = dropout(layer(torch.zeros(8)))
        scaler.scale(y.float().sum()).backward()
        scaler.step(optimizer)
        scaler.update()
        assert y.dtype == torch.float16
        torch.testing.assert_close(layer.bias, before - 2.0 * stepped * (y != 0))


@pytest.mark.parametrize(
    ("backend", "inplace", "checkpointed"),
    [("aot_eager", False, False), ("aot_eager", True, False), ("inductor", False, True)],
)
def test_one_compiled_graph_draws_anew_for_every_call(backend, inplace, checkpointed):
    def function(x):
        return dropout(x.clone(), 0.5, True, inplace)

    torch.compiler.reset()
    whole = (lambda x: checkpoint(function, x, use_reentrant=False)) if checkpointed else function
    compiled = torch.compile(whole, backend=backend, fullgraph=True, dynamic=True)
    results = []
    for seed in (3, None, 3):
        if seed:
            torch.manual_seed(seed)
        y, dx = value_and_gradient(compiled, ones(3, 4, 5, 6, last=True))
        assert torch.equal(y, dx)
        assert y.is_contiguous(memory_format=torch.channels_last)
        results.append(y.tolist())
    assert results[0] == results[2] != results[1]
    with torch.compiler.set_stance("fail_on_recompile"):
        assert torch.equal(*value_and_gradient(compiled, ones(7, 8, 9, 10, last=True)))


@either_way
def test_export(inplace):
    shapes = ({0: torch.export.Dim("batch")},)
    program = torch.export.export(
        Dropout(0.5, inplace), (torch.ones(4, 64),), dynamic_shapes=shapes
    )
    first, second = (program.module()(torch.ones(9, 64)) for _ in range(2))
    assert first.unique().tolist() == [0, 2]
    assert not torch.equal(first, second)


@either_way
def test_meta_tensors(inplace):
    x = torch.ones(3, 5, device="meta", requires_grad=True)
    for each in value_and_gradient(lambda x: dropout(x.clone(), inplace=inplace), x):
        assert (each.is_meta, each.shape) == (True, x.shape)


def test_swap():
    model = torch.nn.Sequential(
        torch.nn.Linear(4, 256), torch.nn.Dropout(0.25), torch.nn.Dropout1d()
    )
    assert list(ascops.torch.swap(model).swapped) == ["1"]
    x = torch.ones(256)
    for layer in (model[1], copy.deepcopy(model)[1], pickle.loads(pickle.dumps(model))[1]):
        results = []
        for function in (layer, torch.fx.symbolic_trace(layer), lambda x: dropout(x, 0.25)):
            torch.manual_seed(4)
            results.append(function(x).tolist())
        assert results[0] == results[1] == results[2]
        assert layer.eval()(x) is x
        layer.train()


@pytest.mark.parametrize("p", [-0.1, 1.1, float("nan")])
def test_a_bad_p_is_refused_in_evaluation_too(p):
    with pytest.raises(ascops.ArgumentError, match=rf"\[dropout\] p must .* p is {p}"):
        dropout(torch.ones(2), p, training=False)
