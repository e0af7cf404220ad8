"""The PyTorch layer, against the NumPy function, and its gradients against grid_sample's."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

import ascops
import ascops_conv
from ascops.torch import as_array, as_tensor
from ascops_conv._shared.grid_sample import grid_sample
from ascops_conv.torch import DeformConv2d, deform_conv2d

GEOMETRY = {"stride": (2, 1), "padding": (1, 0), "dilation": (1, 2)}


def problem(dtype=torch.float32, images=2, height=7, width=8):
    """Two weight groups, three offset groups and a 3 x 2 kernel."""
    torch.manual_seed(0)
    outputs = ((height - 1) // 2 + 1, width - 2)
    shapes = {
        "input": (images, 6, height, width),
        "offset": (images, 36, *outputs),
        "weight": (4, 3, 3, 2),
        "bias": (4,),
        "mask": (images, 18, *outputs),
    }
    return {name: torch.randn(s, dtype=dtype, requires_grad=True) for name, s in shapes.items()}


def with_gradients(y, tensors):
    dy = (torch.arange(y.numel()) % 5 - 2).view(y.shape).to(y.dtype) / 16
    return y, *torch.autograd.grad(y, list(tensors.values()), dy)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("absent", [(), ("bias", "mask")])
@pytest.mark.parametrize("images", [0, 2])
def test_matches_the_numpy_function(dtype, absent, images):
    tensors = {k: v for k, v in problem(dtype, images).items() if k not in absent}
    expected = ascops_conv.deform_conv2d(**{k: as_array(v) for k, v in tensors.items()}, **GEOMETRY)
    y = deform_conv2d(**tensors, **GEOMETRY)
    assert_close(y, as_tensor(expected), check_stride=images > 0)


def test_gradients():
    tensors = problem()
    input, offset, weight, bias, mask = (tensor.double() for tensor in tensors.values())
    samples = grid_sample(
        torch,
        input.movedim(1, -1),
        torch.cat([offset[:, 1::2], offset[:, ::2], mask], 1).movedim(1, -1),
        strides=(1, 2, 1, 1),
        pads=(1, 1, 0, 0),
        ksize=(3, 2),
        dilations=(1, 1, 2, 1),
        deformable_groups=3,
    )
    expected = F.conv2d(samples.movedim(-1, 1), weight, bias, (3, 2), groups=2).float()
    y = deform_conv2d(**tensors, **GEOMETRY)
    assert_close(with_gradients(y, tensors), with_gradients(expected, tensors))


def test_no_filters_give_an_empty_result_and_gradients_of_zero():
    tensors = problem()
    tensors |= {name: tensors[name][:0] for name in ("weight", "bias")}
    y, *gradients = with_gradients(deform_conv2d(**tensors, **GEOMETRY), tensors)
    assert y.shape == (2, 0, 4, 6)
    assert_close(gradients, [torch.zeros_like(each) for each in tensors.values()])


def test_without_offsets_the_layer_is_conv2d():
    arguments = (6, 4, (3, 2), *GEOMETRY.values(), 2)
    torch.manual_seed(1)
    layer = DeformConv2d(*arguments)
    torch.manual_seed(1)
    peer = torch.nn.Conv2d(*arguments)
    assert_close(layer.state_dict(), peer.state_dict())
    x, offset, *_ = problem().values()
    assert_close(layer(x, torch.zeros_like(offset)), peer(x))
    assert list(DeformConv2d(2, 2, 1, bias=False).state_dict()) == ["weight"]


def test_a_layer_takes_numpys_integers():
    layer = DeformConv2d(2, 3, *np.array([3, 2, 1]))
    assert layer(torch.ones(1, 2, 5, 5), torch.zeros(1, 18, 3, 3)).shape == (1, 3, 3, 3)


def test_autocast_mixes_dtypes_and_keeps_float32():
    tensors = problem()
    offset = tensors.pop("offset").bfloat16()
    with torch.autocast("cpu"):
        y = deform_conv2d(offset=offset, **tensors, **GEOMETRY)
    assert torch.equal(y, deform_conv2d(offset=offset.float(), **tensors, **GEOMETRY))


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.large)]
)
def test_one_compiled_graph_serves_every_shape(backend):
    torch.compiler.reset()
    layer = DeformConv2d(6, 4, (3, 2), groups=2, **GEOMETRY)
    compiled = torch.compile(layer, backend=backend, fullgraph=True, dynamic=True)
    for sizes, stance in (((2, 9, 13), "default"), ((3, 15, 11), "fail_on_recompile")):
        tensors = problem(torch.float32, *sizes)
        del tensors["weight"], tensors["bias"]
        with torch.compiler.set_stance(stance):
            assert_close(*(with_gradients(f(**tensors), tensors) for f in (compiled, layer)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mask": torch.ones(2, 18, 4, 5)}, r"mask is \(2, 18, 4, 5\)"),
        ({"bias": torch.ones(4).half()}, "bias is torch.float16, input is torch.float32"),
        ({"input": torch.ones(2, 6, 7, 8).double()}, "input is torch.float64"),
        ({"padding": "same"}, "padding is 'same'"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(ascops.AscopsError, match=rf"\[deform_conv2d\] .*{message}"):
        deform_conv2d(**problem() | GEOMETRY | change)
