"""The replacements for PyTorch's samplers."""

import pytest
import torch

import ascops
from ascops_random.torch import bernoulli, multinomial, normal, normal_, rand, uniform_

CALLS = {
    "rand": lambda x, **options: rand(*x.shape, **options),
    "uniform_": lambda x, **options: uniform_(x.clone(), -1, 2.0, **options),
    "normal_": lambda x, **options: normal_(x.clone(), 1, 2.0, **options),
    "bernoulli": bernoulli,
    "bernoulli of a number": lambda x, **options: bernoulli(x, 0.3, **options),
    "multinomial": lambda x, **options: multinomial(x, 5, **options),
}


def halves(rows=8):
    return torch.full((rows, 32), 0.5)


class Everything(torch.nn.Module):
    def forward(self, x):
        return [call(x) for call in CALLS.values()]


@pytest.mark.parametrize("name", CALLS)
def test_pytorchs_generators_decide_the_values(name):
    torch.manual_seed(3)
    first, second = CALLS[name](halves()), CALLS[name](halves())
    assert not torch.equal(first, second)
    state = torch.get_rng_state()
    assert torch.equal(CALLS[name](halves(), generator=torch.Generator().manual_seed(3)), first)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("how", ["compile", "export"])
def test_one_graph_draws_anew_for_every_shape(how):
    if how == "compile":
        graph = torch.compile(Everything(), backend="aot_eager", fullgraph=True, dynamic=True)
    else:
        shapes = ({0: torch.export.Dim("rows")},)
        graph = torch.export.export(Everything(), (halves(),), dynamic_shapes=shapes).module()
    graph(halves())
    draws = []
    for function in (graph, Everything()):
        torch.manual_seed(0)
        with torch.compiler.set_stance("fail_on_recompile"):
            draws.append([function(halves(rows)) for rows in (3, 3, 9)])
    torch.testing.assert_close(*draws, rtol=0, atol=0)


def test_normal_in_place_has_the_stream_of_normal():
    torch.manual_seed(1)
    expected = normal(1.0, 2.0, (3, 5), dtype=torch.float64)
    torch.manual_seed(1)
    assert torch.equal(normal_(torch.empty(3, 5, dtype=torch.float64), 1, 2), expected)


@pytest.mark.parametrize("fill", [uniform_, normal_])
def test_a_parameter_is_filled_where_it_lies(fill):
    weight = torch.nn.Parameter(torch.zeros(4, 3, 5, 5).to(memory_format=torch.channels_last))
    address, loss = weight.data_ptr(), weight.square().sum()
    assert fill(weight) is weight
    assert (weight.data_ptr(), weight.is_leaf, weight.all()) == (address, True, True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    whole = torch.zeros(6, 6)
    fill(whole[:, ::2])
    assert whole[:, ::2].all()
    assert not whole[:, 1::2].any()


@pytest.mark.parametrize("name", [name for name in CALLS if name != "rand"])
def test_meta_tensors(name):
    y = CALLS[name](halves().to("meta"))
    assert (y.is_meta, y.shape) == (True, CALLS[name](halves()).shape)


def test_bernoulli_keeps_channels_last():
    p = (torch.rand(2, 3, 4, 5) < 0.5).float().to(memory_format=torch.channels_last)
    assert torch.equal(bernoulli(p), p)
    assert bernoulli(p).stride() == p.stride()
    for out in (torch.empty_like(p, dtype=torch.bool), torch.empty(p.shape), torch.empty(0)):
        assert bernoulli(p, out=out) is out
        assert torch.equal(out.float(), p)


@pytest.mark.parametrize("dtype", [torch.bool, torch.int64, torch.bfloat16])
def test_bernoulli_of_a_number_has_the_dtype_of_its_input(dtype):
    x = torch.full((3,), 7).to(dtype)
    torch.testing.assert_close(bernoulli(x, 1.0), torch.bernoulli(x, 1.0))


def test_out_and_options():
    for out in (torch.empty(0).half(), torch.full((3, 2), 9.0).T):
        assert rand(2, 3, out=out) is out
        assert (out.shape, bool((out < 1).all())) == ((2, 3), True)
    out = torch.empty(0, dtype=torch.int64)
    assert multinomial(torch.tensor([0.0, 1.0]), 3, True, out=out) is out
    assert out.tolist() == [1, 1, 1]
    y = rand(size=[2], dtype=torch.bfloat16, layout=torch.strided, device="cpu", requires_grad=True)
    assert (y.dtype, y.requires_grad, y.is_leaf) == (torch.bfloat16, True, True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rand(2, -1), r"\[rand\] size must"),
        (lambda: rand(2.5), r"\[rand\] size must"),
        (lambda: rand(2, dtype=torch.float64), "dtype is float64"),
        (lambda: rand(2, device="meta"), "device is meta"),
        (lambda: rand(2, pin_memory=True), "pin_memory is True"),
        (lambda: rand(2, out=torch.empty(3)), r"out is \(3,\)"),
        (lambda: rand(2, out=torch.empty(2, requires_grad=True)), "out must not require grad"),
        (lambda: uniform_(torch.empty(2), 1, 0), r"\[uniform_\] the bounds must be in order"),
        (lambda: uniform_(torch.empty(1).expand(2)), r"\[uniform_\] .*out"),
        (lambda: normal_(torch.empty(2), 0, -1), r"\[normal_\] std must be 0 or more"),
        (lambda: bernoulli(torch.tensor([0.5, 1.5])), r"\[bernoulli\] .* from 0 to 1"),
        (lambda: multinomial(torch.tensor([1.0, 0.0]), 2), r"\[multinomial\] .* above 0"),
        (lambda: multinomial(torch.ones(2), 1, out=torch.empty(1)), "out is torch.float32"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ascops.AscopsError, match=message):
        call()
