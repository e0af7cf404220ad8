from collections.abc import Sequence

import torch

from ascops import ShapeError
from ascops.front import shown
from ascops.torch import call, require_tensors

_DEFAULT_EPS = torch.finfo(torch.float32).eps  # PyTorch's, for 16-bit inputs too.


@torch.fx.wrap
def rms_norm(
    input: torch.Tensor,
    normalized_shape: Sequence[int],
    weight: torch.Tensor | None = None,
    eps: float | None = None,
) -> torch.Tensor:
    """`torch.nn.functional.rms_norm`. The result has the dtype of `input`."""
    require_tensors("rms_norm", ("weight",), input=input, weight=weight)
    if not isinstance(normalized_shape, tuple | list):
        raise ShapeError(
            f"[rms_norm] normalized_shape must be a tuple: it is {shown(normalized_shape)}"
        )
    if weight is None:
        if input.shape[-len(normalized_shape) :] != tuple(normalized_shape):
            raise ShapeError(
                f"[rms_norm] input must end in normalized_shape, {shown(normalized_shape)}: "
                f"input is {tuple(input.shape)}"
            )
        weight = input.new_ones(normalized_shape)
    elif weight.shape != tuple(normalized_shape):
        raise ShapeError(
            f"[rms_norm] weight must have normalized_shape, {tuple(normalized_shape)}: "
            f"weight is {tuple(weight.shape)}"
        )
    elif weight.dtype is not input.dtype and weight.dtype in (torch.float16, torch.bfloat16):
        weight = weight.float()
    epsilon = _DEFAULT_EPS if eps is None else eps
    return call("rms_norm", input, weight, epsilon=epsilon)[0]


class RMSNorm(torch.nn.RMSNorm):
    """`torch.nn.RMSNorm` on the RmsNorm and RmsNormGrad operators."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return rms_norm(x, self.normalized_shape, self.weight, self.eps)
