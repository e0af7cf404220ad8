import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import torch

import ascops_loss
from ascops import ArgumentError, AscopsError
from ascops.front import named, shown
from ascops.torch import Data, as_tensor, borrow_unwatched, call, require_tensors
from ascops_loss.torch._arguments import as_indices, check_reduction, result_dtype

Lengths: TypeAlias = torch.Tensor | Sequence[int]
_LISTS = (tuple, list)


@torch.fx.wrap
@named
def ctc_loss(
    log_probs: torch.Tensor,
    targets: torch.Tensor,
    input_lengths: Lengths,
    target_lengths: Lengths,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> torch.Tensor:
    """`torch.nn.functional.ctc_loss`. It keeps float32 between forward and backward."""
    options = blank, reduction, zero_infinity
    if (loss := _eagerly(log_probs, targets, input_lengths, target_lengths, options)) is not None:
        return loss
    require_tensors("ctc_loss", log_probs=log_probs, targets=targets)
    check_reduction(reduction)
    dtype = result_dtype("log_probs", log_probs)
    targets = as_indices("targets", targets)
    steps = _as_lengths("input_lengths", input_lengths)
    labels = _as_lengths("target_lengths", target_lengths)
    batched = log_probs.ndim != 2
    x = log_probs.float() if batched else log_probs.float().unsqueeze(1)
    losses, _ = call(
        "ctc_loss_v2", x, targets, steps, labels, blank=blank, zero_infinity=zero_infinity
    )
    if zero_infinity:
        losses = losses.where(losses != math.inf, 0)
    if reduction == "mean":
        losses = (losses / labels.clamp(min=1)).mean()
    elif reduction == "sum" or not batched:
        losses = losses.sum()
    return losses.to(dtype)


class CTCLoss(torch.nn.CTCLoss):
    """`torch.nn.CTCLoss` on `ctc_loss`."""

    def forward(
        self,
        log_probs: torch.Tensor,
        targets: torch.Tensor,
        input_lengths: Lengths,
        target_lengths: Lengths,
    ) -> torch.Tensor:
        options = self.blank, self.reduction, self.zero_infinity
        return ctc_loss(log_probs, targets, input_lengths, target_lengths, *options)


def _eagerly(log_probs: Any, targets: Any, steps: Any, labels: Any, options: Any) -> Any:
    """With no gradient to prepare, NumPy's function keeps no states, and reduces far sooner."""
    arrays = borrow_unwatched(
        log_probs,
        targets,
        Data(steps) if type(steps) in _LISTS else steps,
        Data(labels) if type(labels) in _LISTS else labels,
    )
    if arrays is None or log_probs is None or arrays[0].ndim != 3:
        return None
    for each in arrays[1:]:
        if type(each) is np.ndarray and each.dtype.kind != "i":
            return None
    if arrays[0].itemsize < 4 and torch.is_autocast_enabled("cpu"):
        return None
    try:
        return as_tensor(ascops_loss.ctc_loss(*arrays, *options))
    except AscopsError:
        return None


def _as_lengths(name: str, lengths: Lengths) -> torch.Tensor:
    try:
        tensor = (
            lengths if isinstance(lengths, torch.Tensor) else torch.tensor(lengths, device="cpu")
        )
    except (TypeError, ValueError, RuntimeError):
        raise ArgumentError(
            f"{name} must be a tensor or a sequence of ints: {name} is {shown(lengths)}"
        ) from None
    return (as_indices(name, tensor) if tensor.numel() else tensor.long()).reshape(-1)
