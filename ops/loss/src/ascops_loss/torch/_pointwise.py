"""The losses that compare each element with a target of its own."""

import itertools
import warnings
from typing import Any

import torch
from torch import Tensor

from ascops import Shape, ShapeError
from ascops.front import named
from ascops.torch import call, require_tensors
from ascops_loss._pointwise.arguments import BETA, check_delta
from ascops_loss._pointwise.operators import check_broadcast
from ascops_loss.kl_div_v2.definition import REDUCTION as _KL_REDUCTION
from ascops_loss.torch._arguments import check_floats, check_reduction, result_dtype

_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


@named
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """`torch.nn.functional.mse_loss`."""
    require_tensors("mse_loss", ("weight",), input=input, target=target, weight=weight)
    reduction = check_reduction(reduction, size_average, reduce)
    return _distance("mse_loss", input, target, weight, reduction)


@named
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """`torch.nn.functional.l1_loss`."""
    require_tensors("l1_loss", ("weight",), input=input, target=target, weight=weight)
    reduction = check_reduction(reduction, size_average, reduce)
    return _distance("lp_loss", input, target, weight, reduction, p=1)


@named
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """`torch.nn.functional.smooth_l1_loss`."""
    require_tensors("smooth_l1_loss", input=input, target=target)
    reduction = check_reduction(reduction, size_average, reduce)
    return _distance("smooth_l1_loss_v2", input, target, None, reduction, sigma=BETA.check(beta))


@named
def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    """`torch.nn.functional.huber_loss`."""
    require_tensors("huber_loss", ("weight",), input=input, target=target, weight=weight)
    reduction, sigma = check_reduction(reduction), check_delta(delta)
    return _distance("smooth_l1_loss_v2", input, target, weight, reduction, sigma=sigma, huber=True)


@named
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`torch.nn.functional.binary_cross_entropy`."""
    require_tensors("binary_cross_entropy", ("weight",), input=input, target=target, weight=weight)
    reduction = check_reduction(reduction, size_average, reduce)
    return _binary("binary_cross_entropy", input, target, reduction, weight=weight)


@named
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`torch.nn.functional.binary_cross_entropy_with_logits`."""
    weights = {"weight": weight, "pos_weight": pos_weight}
    name = "binary_cross_entropy_with_logits"
    require_tensors(name, tuple(weights), input=input, target=target, **weights)
    reduction = check_reduction(reduction, size_average, reduce)
    return _binary("sigmoid_cross_entropy_with_logits_v2", input, target, reduction, **weights)


@named
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """`torch.nn.functional.kl_div`, but a target of 0 gives 0 even for an infinite input."""
    require_tensors("kl_div", input=input, target=target)
    by_batch = _KL_REDUCTION.check(reduction) == "batchmean"
    reduction = check_reduction("sum" if by_batch else reduction, size_average, reduce)
    x, target = _broadcast(input, target), _floats("target", target, input)
    attrs = {"wide_output": _is_wide(input, target), "log_target": bool(log_target)}
    if by_batch and reduction == "sum" and x is input:
        return _loss("kl_div_v2", x, target, reduction="batchmean", **attrs)
    loss = _loss("kl_div_v2", x, target, reduction=reduction, **attrs)
    return loss / input.shape[0] if by_batch and input.ndim else loss


def _distance(
    operator: str,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: str,
    **attrs: Any,
) -> Tensor:
    x, target = _broadcast(input, target), _floats("target", target, input)
    if target.shape != input.shape and not torch.compiler.is_compiling():
        warnings.warn(
            f"input is {tuple(input.shape)} and target is {tuple(target.shape)}, so the loss "
            f"broadcasts them, which is seldom meant",
            stacklevel=4,
        )
    if weight is not None:
        _check_same_shape("weight", weight, input)
        weight = _floats("weight", weight, input)
    wide = _is_wide(input, target, weight)
    loss = _loss(operator, x, target, weight, reduction=reduction, wide_output=wide, **attrs)
    if x is not input and weight is not None and reduction == "mean" and "huber" not in attrs:
        return loss * (x.numel() / max(input.numel(), 1))  # PyTorch counts each weight once.
    return loss


def _binary(
    operator: str, input: Tensor, target: Tensor, reduction: str, **weights: Tensor | None
) -> Tensor:
    _check_same_shape("target", target, input)
    target = _floats("target", target, input)
    for name, weight in weights.items():
        if weight is not None:
            check_broadcast(name, tuple(weight.shape), "input", tuple(input.shape))
            # These weights have no say in the result's dtype.
            is_double = weight.dtype == torch.float64
            weights[name] = weight.float() if is_double else _floats(name, weight, input)
    wide = _is_wide(input, target)
    return _loss(operator, input, target, *weights.values(), reduction=reduction, wide_output=wide)


def _loss(operator: str, x: Tensor, *others: Tensor | None, **attrs: Any) -> Tensor:
    """A channels-last x is read in its order in memory, which the results then have too."""
    layout = _CHANNELS_LAST.get(x.ndim)
    if layout is None or x.is_contiguous() or not x.is_contiguous(memory_format=layout):
        loss: Tensor = call(operator, x, *others, **attrs)
        return loss
    moved = [t if t is None else t[(None,) * (x.ndim - t.ndim)].movedim(1, -1) for t in others]
    loss = call(operator, x.movedim(1, -1), *moved, **attrs)
    return loss.movedim(-1, 1) if loss.ndim else loss


def _broadcast(input: Tensor, target: Tensor) -> Tensor:
    """`input` itself, unless the target has axes that it lacks."""
    if input.shape == target.shape:
        return input
    pairs = itertools.zip_longest(input.shape[::-1], target.shape[::-1], fillvalue=1)
    shape: Shape = tuple([b if a == 1 else a for a, b in pairs][::-1])
    check_broadcast("target", tuple(target.shape), "input", shape)
    return input if shape == input.shape else input.expand(shape)


def _check_same_shape(name: str, tensor: Tensor, input: Tensor) -> None:
    if tensor.shape != input.shape:
        raise ShapeError(
            f"{name} must have the shape of input: "
            f"{name} is {tuple(tensor.shape)}, input is {tuple(input.shape)}"
        )


def _floats(name: str, tensor: Tensor, input: Tensor) -> Tensor:
    """Integers and bools take the dtype of `input`."""
    check_floats("input", input)
    if not (tensor.is_floating_point() or tensor.is_complex()):
        return tensor.to(input.dtype)
    check_floats(name, tensor)
    return tensor


def _is_wide(input: Tensor, *others: Tensor | None) -> bool:
    """Whether the result is float32, as under autocast and for any two dtypes."""
    dtype = result_dtype("input", input)
    return any(each is not None and each.dtype != dtype for each in (input, *others))
