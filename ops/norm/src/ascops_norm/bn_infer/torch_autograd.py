from typing import Any

import torch

from ascops.torch import call


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    x, scale, _, mean, variance = inputs
    ctx.attrs = keyword_only_inputs
    # A frozen layer passes gradients on without keeping its input alive.
    frozen = not any(each.requires_grad for each in inputs[1:])
    ctx.save_for_backward(None if frozen else x, scale, mean, variance)


def _backward(ctx: Any, dy: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    x, scale, mean, variance = ctx.saved_tensors
    attrs, dx = ctx.attrs, None
    if ctx.needs_input_grad[0]:
        zeros = torch.zeros_like(scale)
        dx = call("bn_infer", dy, scale, zeros, zeros, variance, **attrs)
    if x is None:
        return dx, None, None, None, None
    if attrs["format"] == "NC1HWC0":
        dy, x = (each.movedim(4, 2).flatten(1, 2)[:, : scale.shape[0]] for each in (dy, x))
        attrs = {**attrs, "format": "ND"}
    _, dscale, doffset = call(
        "batch_norm_grad_v3", dy, x, scale, mean, variance, is_training=False, **attrs
    )
    rstd = torch.rsqrt(variance + attrs["epsilon"])
    return dx, dscale, doffset, -doffset * scale * rstd, -0.5 * dscale * scale * rstd * rstd


torch.library.register_autograd("ascops::bn_infer", _backward, setup_context=_save)
