"""The losses that take a class for each position."""

import torch
from torch import Tensor, float32, int64

from ascops import AscopsError
from ascops.front import blame, named
from ascops.torch import attempt, call, call_first, require_tensors
from ascops_loss._functions.classification import count_classes
from ascops_loss._functions.cross_entropy import check_nothing_ignored
from ascops_loss._shared.cross_entropy import SMOOTHING
from ascops_loss._shared.nll import IGNORE_INDEX
from ascops_loss.torch._arguments import as_indices, check_floats, check_reduction, result_dtype


@torch.fx.wrap
@named
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`torch.nn.functional.cross_entropy`."""
    if size_average is reduce is None and _is_usual(input, target):
        loss = attempt(
            "fused_cross_entropy",
            input,
            target,
            weight,
            reduction=reduction,
            ignore_index=ignore_index,
            label_smoothing=label_smoothing,
        )
        if loss is not None:
            return loss
    require_tensors("cross_entropy", ("weight",), input=input, target=target, weight=weight)
    attrs = {
        "reduction": check_reduction(reduction, size_average, reduce),
        "label_smoothing": SMOOTHING.check(label_smoothing),
        "wide_output": result_dtype("input", input) != input.dtype,
    }
    if weight is not None:
        check_floats("weight", weight)
    if target.shape == input.shape and target.is_floating_point():
        check_nothing_ignored(ignore_index)
        check_floats("target", target)
        count_classes(input, target, weight, soft=True)
        name, target = "soft_cross_entropy", target.movedim(int(input.ndim > 1), -1)
        if target.dtype != input.dtype:
            target = target.float()
    else:
        name, target = "fused_cross_entropy", _checked_target(input, target, weight)
        attrs["ignore_index"] = IGNORE_INDEX.check(ignore_index)
    logits = input.movedim(1, -1) if input.ndim > 2 else input
    return call_first(name, logits, target, weight, **attrs)


@torch.fx.wrap
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`torch.nn.functional.nll_loss`."""
    if size_average is reduce is None and _is_usual(input, target):
        y = attempt(
            "nll_loss", input, target, weight, reduction=reduction, ignore_index=ignore_index
        )
        if y is not None:
            return y
    try:  # `named` would add a tenth to the time of a small call.
        return _nll_loss(input, target, weight, (reduction, size_average, reduce), ignore_index)
    except (AscopsError, MemoryError) as error:
        raise blame("nll_loss", error) from error.__cause__


def _nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reductions: tuple[str, bool | None, bool | None],
    ignore_index: int,
) -> Tensor:
    require_tensors("nll_loss", ("weight",), input=input, target=target, weight=weight)
    reduction = check_reduction(*reductions)
    dtype = result_dtype("input", input)
    labels = target = _checked_target(input, target, weight)
    x = input.to(dtype)
    if weight is not None and torch.is_autocast_enabled("cpu"):
        weight = weight.to(dtype)
    if x.ndim not in (1, 2, 4):
        x, labels = x.flatten(2).unsqueeze(2), target.flatten(1).unsqueeze(1)
    y, _ = call("nll_loss", x, labels, weight, reduction=reduction, ignore_index=ignore_index)
    return y.view(target.shape) if reduction == "none" else y


def _is_usual(input: object, target: object) -> bool:
    """Whether an operator that takes the arguments as they are gives what PyTorch does."""
    return (
        isinstance(input, Tensor)
        and isinstance(target, Tensor)
        and input.ndim == 2
        and target.dtype is int64
        and (input.dtype is float32 or not torch.is_autocast_enabled("cpu"))
    )


def _checked_target(input: Tensor, target: Tensor, weight: Tensor | None) -> Tensor:
    target = as_indices("target", target)
    if input.ndim == 1 and target.shape == (1,):
        target = target[0]
    count_classes(input, target, weight)
    return target


class CrossEntropyLoss(torch.nn.CrossEntropyLoss):
    """`torch.nn.CrossEntropyLoss` on `cross_entropy`."""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return cross_entropy(
            input,
            target,
            self.weight,
            ignore_index=self.ignore_index,
            reduction=self.reduction,
            label_smoothing=self.label_smoothing,
        )


class NLLLoss(torch.nn.NLLLoss):
    """`torch.nn.NLLLoss` on `nll_loss`."""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return nll_loss(
            input, target, self.weight, ignore_index=self.ignore_index, reduction=self.reduction
        )
