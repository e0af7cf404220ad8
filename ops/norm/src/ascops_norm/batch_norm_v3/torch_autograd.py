"""PyTorch takes no gradient for an operator that writes to an input, so this twin does not."""

from typing import Any

import torch
from torch import Tensor

from ascops.torch import call


def _training(
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    running: Tensor,
    *,
    epsilon: float,
    momentum: float,
    format: str,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """y, the new `running`, and the saved statistics. `running` is [2, C], or [0] for none."""
    running = running.clone(memory_format=torch.contiguous_format)
    attrs = {"epsilon": epsilon, "momentum": momentum, "format": format}
    y, mean, rstd = call("batch_norm_v3", x, weight, bias, *running.unbind(), **attrs)
    return y, running, mean, rstd


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, weight, *_), (_, running, mean, rstd) = inputs, output
    ctx.mark_non_differentiable(running, mean, rstd)
    ctx.save_for_backward(x, weight, None, None, mean, rstd)
    ctx.format = keyword_only_inputs["format"]


def _backward(ctx: Any, dy: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
    return *call("batch_norm_grad_v3", dy, *ctx.saved_tensors, format=ctx.format), None


_TRAINING = torch.library.custom_op("ascops_norm::batch_norm_training", _training, mutates_args=())
_TRAINING.register_fake(_training)
_TRAINING.register_autograd(_backward, setup_context=_save)
