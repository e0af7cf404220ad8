"""The examples, on the real weights. `tox -e models` runs them."""

import copy
import importlib
import pickle

import pytest
import torch
from torch.testing import assert_close

import ascops_norm.torch
from ascops.torch import swap


def count(model, kind):
    return sum(isinstance(module, kind) for module in model.modules())


def test_the_language_model_gives_the_same_logits_and_text():
    from language_model import PROMPT, load_model, logits_and_text

    stock = load_model()
    ours = copy.deepcopy(stock)
    assert len(swap(ours).swapped) == 2 * stock.config.num_hidden_layers + 1
    assert list(ours.state_dict()) == list(stock.state_dict())
    (logits, text), (expected, stock_text) = map(logits_and_text, (ours, stock))
    assert text == stock_text != PROMPT
    assert_close(logits, expected, rtol=0, atol=1e-5 * expected.abs().max().item())


def transformers_norm(model, name):
    module = importlib.import_module(f"transformers.models.{model}.modeling_{model}")
    return getattr(module, name)(48, 0.25)


@pytest.mark.parametrize("name", ["Llama", "Mistral", "Qwen2", "Qwen3", "Phi3", "Olmo2"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_the_llama_familys_norms_are_swapped(name, dtype):
    stock, x = transformers_norm(name.lower(), f"{name}RMSNorm"), torch.randn(3, 48).to(dtype)
    torch.nn.init.normal_(stock.weight)
    ours = copy.deepcopy(stock)
    assert swap(ours).swapped
    ours = pickle.loads(pickle.dumps(ours))
    assert isinstance(ours, type(stock))
    assert_close(ours(x), stock(x), rtol=4 * torch.finfo(dtype).eps, atol=0)


@pytest.mark.parametrize(
    "where", [("gemma", "GemmaRMSNorm"), ("qwen3_next", "Qwen3NextRMSNormGated")], ids=str
)
def test_norms_of_another_formula_are_left(where):
    assert not swap(transformers_norm(*where)).swapped


def test_fine_tuning_follows_came_pytorchs_curve():
    from fine_tune import batches, compare

    # Two batches in turn, so that the curve must fall.
    stock, ours = compare(batches(steps=2, rows=2, length=32).repeat(3, 1, 1))
    assert ours["losses"] == pytest.approx(stock["losses"], rel=1e-4)
    assert ours["losses"][4] < 0.9 * ours["losses"][0]


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last], ids=str)
def test_resnet_gives_the_same_logits(memory_format):
    from resnet import images, load_model

    stock = load_model().to(memory_format=memory_format)
    ours = copy.deepcopy(stock)
    swap(ours)
    assert count(ours, ascops_norm.torch.BatchNorm2d) == 20
    with torch.no_grad():
        logits, expected = (model(images()).logits for model in (ours, stock))
    assert_close(logits, expected, rtol=0, atol=1e-5 * expected.abs().max().item())


def test_two_processes_reach_the_parameters_of_one():
    from data_parallel import compare

    start, alone, (first, second) = compare()
    assert torch.equal(first, second)
    # The halves of a batch are summed in another order, so rounding differs.
    assert torch.dist(first, alone) < 1e-3 * torch.dist(start, alone)
