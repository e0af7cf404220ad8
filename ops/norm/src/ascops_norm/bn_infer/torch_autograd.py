from typing import Any

import torch


def _save(ctx: Any, inputs: Any, keyword_only_inputs: Any, output: Any) -> None:
    x, scale, _, mean, variance = inputs
    ctx.attrs = keyword_only_inputs
    # A frozen layer passes gradients on without keeping its input alive.
    ctx.save_for_backward(
        x if scale.requires_grad or variance.requires_grad else None, scale, mean, variance
    )


def _backward(ctx: Any, dy: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    x, scale, mean, variance = ctx.saved_tensors
    zeros, format = torch.zeros_like(scale), ctx.attrs["format"]
    rstd = torch.rsqrt(variance + ctx.attrs["epsilon"])

    def normalise(value: torch.Tensor, scale: torch.Tensor, mean: torch.Tensor) -> torch.Tensor:
        return torch.ops.ascops.bn_infer(value, scale, zeros, mean, variance, **ctx.attrs)

    def by_channel(value: torch.Tensor) -> torch.Tensor:
        kept = (1, 4) if format == "NC1HWC0" else (dy.ndim - 1 if format.endswith("C") else 1,)
        sums = value.sum([axis for axis in range(dy.ndim) if axis not in kept], dtype=torch.float32)
        return sums.flatten()[: scale.shape[0]]

    dx = dscale = doffset = dmean = dvariance = None
    if ctx.needs_input_grad[0]:
        dx = normalise(dy, scale, zeros)
    if ctx.needs_input_grad[2] or ctx.needs_input_grad[3]:
        doffset = by_channel(dy)
        dmean = -doffset * scale * rstd
    if x is not None:
        dscale = by_channel(dy * normalise(x.float(), torch.ones_like(scale), mean))
        dvariance = -0.5 * dscale * scale * rstd * rstd
    return dx, dscale, doffset, dmean, dvariance


torch.library.register_autograd("ascops::bn_infer", _backward, setup_context=_save)
