from collections.abc import Sequence

import torch
from torch import Tensor

from ascops.torch import attempt, call, call_first, require_tensors
from ascops_norm.torch._arguments import check_row

_DEFAULT_EPS = torch.finfo(torch.float32).eps  # PyTorch's, for 16-bit inputs too.


@torch.fx.wrap
def rms_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """`torch.nn.functional.rms_norm`. The result has the dtype of `input`."""
    epsilon = _DEFAULT_EPS if eps is None else eps
    if _spans(weight, normalized_shape):
        y = attempt("rms_norm", input, weight, epsilon=epsilon)
        if y is not None:
            return y
    require_tensors("rms_norm", ("weight",), input=input, weight=weight)
    gamma = _gamma("rms_norm", input, normalized_shape, weight)
    return call_first("rms_norm", input, gamma, epsilon=epsilon)


@torch.fx.wrap
def add_rms_norm(
    input: Tensor,
    residual: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> tuple[Tensor, Tensor]:
    """The `rms_norm` of `input + residual`, taken before that sum is rounded, and the sum."""
    require_tensors("add_rms_norm", ("weight",), input=input, residual=residual, weight=weight)
    gamma = _gamma("add_rms_norm", input, normalized_shape, weight)
    epsilon = _DEFAULT_EPS if eps is None else eps
    y, _, total = call("add_rms_norm", input, residual, gamma, epsilon=epsilon)
    return y, total


def _spans(weight: object, normalized_shape: object) -> bool:
    """If so, the operator makes all the other checks."""
    return (
        isinstance(weight, Tensor)
        and isinstance(normalized_shape, (tuple, list))
        and weight.shape == tuple(normalized_shape)
    )


def _gamma(function: str, input: Tensor, row: Sequence[int], weight: Tensor | None) -> Tensor:
    check_row(function, input, row, weight=weight)
    if weight is None:
        return input.new_ones(row)
    mixed = weight.dtype is not input.dtype and weight.dtype in (torch.float16, torch.bfloat16)
    return weight.float() if mixed else weight


class RMSNorm(torch.nn.RMSNorm):
    """`torch.nn.RMSNorm` on the RmsNorm and RmsNormGrad operators."""

    def forward(self, x: Tensor) -> Tensor:
        return rms_norm(x, self.normalized_shape, self.weight, self.eps)
