from typing import Any

import torch
from torch import Tensor

from ascops.torch import call


def masked(grad_y: Tensor, mask: Tensor, p: Tensor) -> Tensor:
    # Rounded as the kernel rounds it.
    scale = (1 - p.double()).float().reciprocal().nan_to_num(posinf=0.0)
    return call("drop_out_v3_grad", grad_y, mask, scale)


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.set_materialize_grads(False)  # Or each backward would fill a mask with zeros.
    ctx.save_for_backward(output[1], inputs[2])


def _backward(ctx: Any, grad_y: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
    return None if grad_y is None else masked(grad_y, *ctx.saved_tensors), None, None, None, None


torch.library.register_autograd("ascops::drop_out_v3", _backward, setup_context=_save)
