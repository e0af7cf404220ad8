"""A layer skips PyTorch's dispatcher when nothing watches. That changes no value and no error."""

import itertools
import warnings

import numpy as np
import pytest

import ascops

torch = pytest.importorskip("torch")

from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

import ascops_loss.torch as loss  # noqa: E402
import ascops_norm.torch as norm  # noqa: E402
import ascops_random.torch as random  # noqa: E402


class Watching(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return function(*args, **kwargs or {})


def floats(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(sum(shape))) + 0.01


ROWS, IMAGES, LABELS = floats(3, 6), floats(2, 4, 3, 2), torch.tensor([5, -100, 0])
CHANNELS = [floats(4) + each for each in range(4)]
CTC = [-floats(9, 2, 4), torch.tensor([[1, 3, 3], [2, 0, 0]]), (9, 7), torch.tensor([3, 1])]
LAYERS = {
    "rms_norm": (norm.rms_norm, ROWS, (6,), floats(6), 1e-3),
    "layer_norm": (norm.layer_norm, ROWS, (6,), floats(6), -floats(6), 1e-3),
    "group_norm": (norm.group_norm, IMAGES, 2, *CHANNELS[:2]),
    "plain group_norm": (norm.group_norm, IMAGES, 2),
    "batch_norm": (norm.batch_norm, IMAGES, *CHANNELS, False),
    "training batch_norm": (norm.batch_norm, IMAGES, *CHANNELS, True, 0.3),
    "plain batch_norm": (norm.batch_norm, IMAGES, None, None, None, None, True),
    "nll_loss": (loss.nll_loss, ROWS, LABELS, floats(6), None, -100, None, "sum"),
    "cross_entropy": (loss.cross_entropy, ROWS, LABELS, None, None, -100, None, "mean", 0.1),
    "mse_loss": (loss.mse_loss, ROWS, 1 - ROWS),
    "ctc_loss": (loss.ctc_loss, *CTC, 0, "none", True),
    "dropout": (random.dropout, ROWS, 0.4, True, False),
    "dropout in place": (random.dropout, ROWS, 0.4, True, True),
    "rand": (random.rand, (3, 5)),
    "normal": (random.normal, 0.5, 2.0, (3, 5)),
    "normal of tensors": (random.normal, ROWS, 2 * ROWS),
    "uniform_": (random.uniform_, ROWS, -1.0, 3.0),
    "normal_": (random.normal_, ROWS, -1.0, 3.0),
    "bernoulli": (random.bernoulli, ROWS / 2),
}


def others(value):
    """What a caller might pass in the place of an argument, rightly or not."""
    if isinstance(value, tuple):
        return [list(value), value[1:], (*value, 2), (-1, *value[1:]), np.array(value), None]
    if isinstance(value, bool):
        return [not value]
    if not isinstance(value, torch.Tensor):
        return [None, -1, 1.5, float("nan"), 1, "mean"]
    types = (torch.bfloat16, torch.float64, torch.int32, torch.uint8, torch.uint32, torch.bool)
    views = [value[:1], value[:0], value[..., :1], value[None], value[0], value.movedim(0, -1)]
    if value.ndim == 4:
        views += [value.contiguous(memory_format=torch.channels_last), value[:1, :, :1, :1]]
    return [*map(value.to, types), *views, -value, 9 * value, value.numpy(), None]


def outcome(function, arguments, learns=False):
    arguments = [each.clone() if isinstance(each, torch.Tensor) else each for each in arguments]
    tensors = [each for each in arguments if isinstance(each, torch.Tensor)]
    if learns:
        tensors[0].requires_grad_()
    torch.manual_seed(0)
    try:
        y = function(*arguments)
        gradients = torch.autograd.grad(y, tensors[0], torch.ones_like(y)) if learns else ()
    except (ascops.AscopsError, RuntimeError, TypeError, ValueError) as error:
        # The dispatcher's own refusal of an attribute's type is a RuntimeError.
        return str(error) if isinstance(error, ascops.AscopsError) else "refused"
    results = [each.detach() for each in (y, *gradients, *tensors)]
    return [
        *((each.dtype, each.shape, repr(each.tolist())) for each in results),
        [stride for stride, size in zip(y.stride(), y.shape, strict=True) if size > 1 <= y.numel()],
        [each._version > 0 for each in tensors],
        torch.randint(1 << 30, ()).item(),
    ]


def test_autograd_takes_the_attributes_that_the_dispatcher_converts():
    arguments = [ROWS, (6,), floats(6)]
    expected = outcome(norm.rms_norm, [*arguments, 0.5], learns=True)
    assert outcome(norm.rms_norm, [*arguments, torch.tensor(0.5)], learns=True)[:2] == expected[:2]


@pytest.mark.parametrize(
    ("name", "autocast"),
    [(name, False) for name in LAYERS]
    + [(name, True) for name in ("nll_loss", "cross_entropy", "ctc_loss")],
)
def test_a_watched_layer_gives_the_same(name, autocast):
    function, *usual = LAYERS[name]
    calls = [usual] + [
        [*usual[:index], other, *usual[index + 1 :]]
        for index, value in enumerate(usual)
        for other in others(value)
    ]
    modes = (
        (False, True) if isinstance(usual[0], torch.Tensor) and "in place" not in name else (False,)
    )
    assert not isinstance(outcome(function, usual), str)
    with torch.autocast("cpu", enabled=autocast), warnings.catch_warnings(action="ignore"):
        for arguments, learns in itertools.product(calls, modes):
            first = arguments[0]
            if learns and not (isinstance(first, torch.Tensor) and first.is_floating_point()):
                continue
            with Watching():
                expected = outcome(function, arguments, learns)
            actual = outcome(function, arguments, learns)
            assert actual == expected or (expected == "refused" and isinstance(actual, str)), (
                arguments
            )
