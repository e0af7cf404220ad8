"""What PyTorch's samples leave out: layouts, autocast, graphs, `swap`, and the NumPy functions."""

import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

import ascops
import ascops_conv
import ascops_conv.torch as ours
from ascops.torch import swap


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def network():
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, stride=2, padding=1, padding_mode="reflect"),
        nn.Conv2d(8, 8, (3, 5), padding="same", groups=8, bias=False),
        nn.ConvTranspose2d(8, 4, 3, stride=2, output_padding=1, groups=2),
        nn.Flatten(2),
        nn.Conv1d(4, 5, 4, stride=3, dilation=2),
    )


def trained(model, x):
    x = x.clone().requires_grad_()
    y = model(x)
    return y, *torch.autograd.grad(y.square().sum(), [x, *model.parameters()])


def test_a_swapped_network_trains_alike():
    stock, x = network(), torch.randn(2, 3, 9, 11)
    model = copy.deepcopy(stock)
    assert len(swap(model, slower=True).swapped) == 4
    assert_close(trained(model, x), trained(stock, x), rtol=1e-4, atol=1e-4)


def test_a_graph_serves_other_batches():
    stock = network()
    model = copy.deepcopy(stock)
    swap(model, slower=True)
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
    for stance, batch in (("default", 2), ("fail_on_recompile", 6)):
        x = torch.randn(batch, 3, 9, 11)
        with torch.compiler.set_stance(stance):
            assert_close(trained(compiled, x), trained(stock, x), rtol=1e-4, atol=1e-4)


def test_a_network_is_traced_by_fx():
    model, x = network(), torch.randn(2, 3, 9, 11)
    swap(model, slower=True)
    assert torch.equal(torch.fx.symbolic_trace(model)(x), model(x))


@pytest.mark.parametrize(
    ("layer", "reason"),
    [
        (nn.Conv1d(1, 1, 400, stride=160), "its stride is over 63"),
        (nn.Conv1d(1, 1, 2, dilation=512), "its dilation is over 255"),
        (nn.Conv1d(1, 1, 512), "its kernel_size is over 511"),
        (nn.Conv1d(1, 1, 5, dilation=200, padding="same"), "its padding is over 255"),
        (nn.LazyConv2d(1, 1), "it has no channels"),
    ],
)
def test_swap_leaves_what_the_kernels_refuse(layer, reason):
    assert swap(layer, slower=True).left == {"": reason}


@pytest.mark.parametrize(
    ("cpu", "threads", "expected"),
    [("AVX2", 8, {"dense", "point", "depthwise"}), ("AVX2", 9, set()), ("AVX512", 2, set())],
)
def test_swap_takes_what_was_measured_to_be_no_slower(cpu, threads, expected, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: cpu)
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    layers = {
        "dense": nn.Conv2d(8, 8, 3),
        "point": nn.Conv2d(8, 8, 1),
        "depthwise": nn.Conv2d(8, 8, 3, groups=8),
    }
    for name, layer in list(layers.items()):
        layers[f"{name} last"] = copy.deepcopy(layer).to(memory_format=torch.channels_last)
    layers |= {"stem": nn.Conv2d(3, 8, 7), "1d": nn.Conv1d(8, 8, 3)}
    layers["transposed"] = nn.ConvTranspose2d(8, 8, 3)
    assert set(swap(nn.ModuleDict(layers)).swapped) == expected


@pytest.mark.parametrize("name", ["conv2d", "conv_transpose2d"])
@pytest.mark.parametrize("last", [(), (0,), (1,), (0, 1)])
def test_the_result_lies_as_pytorchs_does(name, last):
    operands = [torch.randn(2, 4, 6, 7), torch.randn(4, 4, 3, 3)]
    for which in last:
        operands[which] = operands[which].to(memory_format=torch.channels_last)
    actual, expected = (getattr(side, name)(*operands) for side in (ours, F))
    assert_close(actual, expected, rtol=1e-4, atol=1e-4, check_stride=True)


def test_autocast_narrows_the_operands():
    layer, x = ours.Conv2d(4, 6, 3), torch.randn(2, 4, 6, 7)
    with torch.autocast("cpu"):
        y = layer(x)
    narrow = [each.bfloat16().double() for each in (x, layer.weight, layer.bias)]
    assert_close(y, F.conv2d(*narrow).bfloat16())
    y.sum().backward()
    assert layer.weight.grad.dtype == torch.float32


def test_output_size_chooses_the_output_padding():
    layer = ours.ConvTranspose2d(2, 2, 3, stride=2)
    assert layer(torch.ones(1, 2, 4, 4), output_size=[10, 9]).shape == (1, 2, 10, 9)


@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("name", "shapes", "window"),
    [
        ("conv1d", [(2, 4, 19), (6, 2, 4), (6,)], {"padding": "same", "groups": 2}),
        ("conv2d", [(2, 4, 9, 8), (6, 2, 3, 2), (6,)], {"stride": (2, 1), "groups": 2}),
        ("conv_transpose2d", [(2, 4, 5, 6), (4, 3, 3, 2), (3,)], {"stride": 2, "padding": 1}),
        (
            "conv_transpose2d",
            [(2, 4, 5, 6), (4, 3, 3, 2), (3,)],
            {"stride": (1, 2), "dilation": 4, "output_padding": (3, 2)},
        ),
        *(  # No window reaches the last rows and columns, or as many as the padding takes off.
            ("conv_transpose2d", shapes, {"padding": 1, "dilation": 4, "output_padding": 2} | more)
            for shapes, more in [
                ([(2, 4, 5, 6), (4, 3, 1, 1), (3,)], {}),
                ([(2, 4, 1, 1), (4, 3, 1, 1), (3,)], {"output_padding": 3}),
                ([(2, 16, 5, 6), (16, 1, 3, 2), (16,)], {"groups": 16}),
                (
                    [(2, 9, 5, 6), (9, 2, 5, 2), (2,)],
                    {"dilation": (1, 4), "output_padding": (0, 3)},
                ),
            ]
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_numpy_functions(name, shapes, window, format):
    leaves = [torch.randn(shape, requires_grad=True) for shape in shapes]
    y = getattr(F, name)(*leaves, **window)
    dy = torch.randn_like(y)
    expected = y, *torch.autograd.grad(y, leaves, dy)

    def laid(tensor):
        moved = format == "NHWC" and tensor.ndim == 4
        return (tensor.movedim(1, -1) if moved else tensor).detach().numpy()

    options = window if name == "conv1d" else window | {"format": format}
    x, weight, bias = map(laid, leaves)
    actual = (
        getattr(ascops_conv, name)(x, weight, bias, **options),
        *getattr(ascops_conv, f"{name}_grad")(laid(dy), x, weight, **options),
    )
    for mine, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(mine, laid(theirs), rtol=1e-4, atol=1e-4)
    y = getattr(ours, name)(*leaves, **window)
    assert_close((y, *torch.autograd.grad(y, leaves, dy)), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "weight", "window", "message"),
    [
        ("conv2d", (2, 3, 3, 3), {}, "input must have groups times the channels of weight"),
        ("conv2d", (2, 4, 9, 3), {}, "input's height with padding must be at least"),
        ("conv2d", (2, 4, 3, 3), {"stride": 64}, "stride must be .* from 1 to 63: stride is 64"),
        ("conv2d", (2, 4, 3, 3), {"stride": 2, "padding": "same"}, "padding must be"),
        ("conv_transpose2d", (3, 4, 3, 3), {}, "input must have as many channels as weight"),
        ("conv_transpose2d", (4, 4, 3, 3), {"output_padding": 1}, "output_padding must be less"),
    ],
)
def test_errors_use_the_callers_words(name, weight, window, message):
    with pytest.raises(ascops.AscopsError, match=rf"\[{name}\] {message}"):
        getattr(ours, name)(torch.ones(1, 4, 5, 5), torch.ones(weight), **window)
