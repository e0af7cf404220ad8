"""The losses that take a class for each position."""

import torch

from ascops import ArgumentError, ShapeError
from ascops.front import is_integer, shown
from ascops.torch import call, require_tensors
from ascops_loss.torch._arguments import as_indices, check_floats, check_reduction, result_dtype
from ascops_loss.torch._row_losses import row_losses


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
    check_reduction("cross_entropy", reduction, size_average=size_average, reduce=reduce)
    if label_smoothing != 0:
        raise ArgumentError(
            f"[cross_entropy] label_smoothing is not supported, so it must be 0: "
            f"label_smoothing is {shown(label_smoothing)}"
        )
    dtype = result_dtype("cross_entropy", "input", input)
    target = _checked_target("cross_entropy", input, target, weight)
    if weight is not None:
        check_floats("cross_entropy", "weight", weight)
    if not (is_integer(ignore_index) and -(2**63) <= ignore_index < 2**63):
        raise ArgumentError(
            f"[cross_entropy] ignore_index must be an integer that fits int64: "
            f"ignore_index is {shown(ignore_index)}"
        )
    losses = row_losses(input.movedim(_class_axis(input), -1), target, ignore_index)
    weights = _weights(target, weight, ignore_index)
    if weight is not None:
        losses = losses * weights
    if reduction != "none":
        losses = losses.sum() if reduction == "sum" else losses.sum() / weights.sum()
    return losses.to(dtype)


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
    check_reduction("nll_loss", reduction, size_average=size_average, reduce=reduce)
    dtype = result_dtype("nll_loss", "input", input)
    labels = target = _checked_target("nll_loss", input, target, weight)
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


def _class_axis(input: torch.Tensor) -> int:
    return 1 if input.ndim > 1 else 0


def _checked_target(
    function: str, input: torch.Tensor, target: torch.Tensor, weight: torch.Tensor | None
) -> torch.Tensor:
    target = as_indices(function, "target", target)
    if input.ndim == 1 and target.shape == (1,):
        target = target[0]
    shape, axis = tuple(input.shape), _class_axis(input)
    if not shape or target.shape != shape[:axis] + shape[axis + 1 :]:
        raise ShapeError(
            f"[{function}] input must be [C] or [N, C, ...], and target the same without C: "
            f"input is {shape}, target is {tuple(target.shape)}"
        )
    if weight is not None and weight.shape != (shape[axis],):
        raise ShapeError(
            f"[{function}] weight must have an element for each class: "
            f"weight is {tuple(weight.shape)}, input is {shape}"
        )
    return target
