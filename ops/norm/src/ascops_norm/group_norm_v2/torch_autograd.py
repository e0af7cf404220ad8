from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    (x, gamma, _), (_, mean, rstd) = inputs, output
    ctx.mark_non_differentiable(mean, rstd)
    ctx.save_for_backward(mean, rstd, x, gamma)
    ctx.attrs = {name: keyword_only_inputs[name] for name in ("num_groups", "format")}


def _backward(ctx: Any, dy: torch.Tensor, *_: torch.Tensor) -> Any:
    return call("group_norm_grad", dy, *ctx.saved_tensors, **ctx.attrs)


torch.library.register_autograd("ascops::group_norm_v2", _backward, setup_context=_save)
