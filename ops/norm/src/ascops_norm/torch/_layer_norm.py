from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ascops.torch import call_first, require_tensors
from ascops_norm.torch._arguments import check_row

# Making it would be a tenth of a small call.
_ONE_AXIS = torch.from_numpy(np.zeros(1, np.int32))


@torch.fx.wrap
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`torch.nn.functional.layer_norm`. The result has the dtype of `input`."""
    require_tensors("layer_norm", ("weight", "bias"), input=input, weight=weight, bias=bias)
    check_row("layer_norm", input, normalized_shape, weight=weight, bias=bias)
    rank = len(normalized_shape)  # Of the operator's `axes`, only the length is read.
    usual = (
        rank == 1 and not torch.compiler.is_compiling() and type(input) is Tensor and input.is_cpu
    )
    axes = _ONE_AXIS if usual else input.new_empty(rank, dtype=torch.int32)
    return call_first("layer_norm_v4", input, axes, weight, bias, epsilon=eps)


class LayerNorm(torch.nn.LayerNorm):
    """`torch.nn.LayerNorm` on the LayerNormV4 and LayerNormGradV3 operators."""

    def forward(self, input: Tensor) -> Tensor:
        return layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)
