"""The losses that take a class for each position."""

import torch

from ascops.front import named
from ascops.torch import call, require_tensors
from ascops_loss._functions.classification import count_classes
from ascops_loss._functions.cross_entropy import check_smoothing
from ascops_loss._shared.nll import IGNORE_INDEX
from ascops_loss.torch._arguments import as_indices, check_floats, check_reduction, result_dtype
from ascops_loss.torch._row_losses import row_losses


@named
def cross_entropy(
    input: torch.Tensor,
    target: torch.Tensor,
    weight: torch.Tensor | None = None,
    size_average: None = None,
    ignore_index: int = -100,
    reduce: None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> torch.Tensor:
    """`torch.nn.functional.cross_entropy` for a `target` of class indices."""
    require_tensors("cross_entropy", ("weight",), input=input, target=target, weight=weight)
    check_reduction(reduction, size_average=size_average, reduce=reduce)
    check_smoothing(label_smoothing)
    dtype = result_dtype("input", input)
    target = _checked_target(input, target, weight)
    if weight is not None:
        check_floats("weight", weight)
    IGNORE_INDEX.check(ignore_index)
    losses = row_losses(input.movedim(int(input.ndim > 1), -1), target, ignore_index)
    weights = _weights(target, weight, ignore_index)
    if weight is not None:
        losses = losses * weights
    if reduction != "none":
        losses = losses.sum() if reduction == "sum" else losses.sum() / weights.sum()
    return losses.to(dtype)


@named
def nll_loss(
    input: torch.Tensor,
    target: torch.Tensor,
    weight: torch.Tensor | None = None,
    size_average: None = None,
    ignore_index: int = -100,
    reduce: None = None,
    reduction: str = "mean",
) -> torch.Tensor:
    """`torch.nn.functional.nll_loss`."""
    require_tensors("nll_loss", ("weight",), input=input, target=target, weight=weight)
    check_reduction(reduction, size_average=size_average, reduce=reduce)
    dtype = result_dtype("input", input)
    labels = target = _checked_target(input, target, weight)
    x = input.to(dtype)
    if weight is not None and torch.is_autocast_enabled("cpu"):
        weight = weight.to(dtype)
    if x.ndim not in (1, 2, 4):
        x, labels = x.flatten(2).unsqueeze(2), target.flatten(1).unsqueeze(1)
    y, _ = call("nll_loss", x, labels, weight, reduction=reduction, ignore_index=ignore_index)
    return y.view(target.shape) if reduction == "none" else y


def _weights(target: torch.Tensor, weight: torch.Tensor | None, ignore_index: int) -> torch.Tensor:
    """Of each position."""
    kept = target != ignore_index
    return kept if weight is None else weight.float().take(target.where(kept, 0)).where(kept, 0)


def _checked_target(
    input: torch.Tensor, target: torch.Tensor, weight: torch.Tensor | None
) -> torch.Tensor:
    target = as_indices("target", target)
    if input.ndim == 1 and target.shape == (1,):
        target = target[0]
    count_classes(input, target, weight)
    return target
