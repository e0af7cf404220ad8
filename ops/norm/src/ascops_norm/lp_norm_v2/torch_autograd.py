from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs)
    ctx.attrs = {name: keyword_only_inputs[name] for name in ("p", "axes", "keepdim", "epsilon")}


def _backward(ctx: Any, dy: torch.Tensor) -> Any:
    return call("lp_norm_v2_grad", dy, *ctx.saved_tensors, **ctx.attrs)


torch.library.register_autograd("ascops::lp_norm_v2", _backward, setup_context=_save)
