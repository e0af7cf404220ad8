from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    ctx.dtype = inputs[0].dtype


def _backward(ctx: Any, dy: torch.Tensor) -> torch.Tensor:
    return call("cast", dy, dst_type=ctx.dtype)


torch.library.register_autograd("ascops::cast", _backward, setup_context=_save)
