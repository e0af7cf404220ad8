from typing import Any

import torch


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.attrs = keyword_only_inputs
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, grad: torch.Tensor) -> Any:
    return torch.ops.ascops.deformable_offsets_grad(grad, *ctx.saved_tensors, **ctx.attrs)


torch.library.register_autograd("ascops::deformable_offsets", _backward, setup_context=_save)
