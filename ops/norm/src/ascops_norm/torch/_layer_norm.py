from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ascops.torch import Data, attempt, call_first, require_tensors
from ascops_norm.torch._arguments import check_row

# Of the operator's `normalized_shape`, only the length is read.
_ONE_AXIS = Data(np.zeros(1, np.int32))


@torch.fx.wrap
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`torch.nn.functional.layer_norm`. The result has the dtype of `input`."""
    if _is_last_axis(input, normalized_shape):
        y = attempt("layer_norm_v4", input, _ONE_AXIS, weight, bias, epsilon=eps)
        if y is not None:
            return y
    require_tensors("layer_norm", ("weight", "bias"), input=input, weight=weight, bias=bias)
    check_row("layer_norm", input, normalized_shape, weight=weight, bias=bias)
    axes = input.new_empty(len(normalized_shape), dtype=torch.int32)
    return call_first("layer_norm_v4", input, axes, weight, bias, epsilon=eps)


def _is_last_axis(input: object, row: object) -> bool:
    """If so, the operator makes all the other checks."""
    return (
        isinstance(input, Tensor)
        and isinstance(row, (tuple, list))
        and len(row) == 1 <= input.ndim
        and input.shape[-1] == row[0]
    )


class LayerNorm(torch.nn.LayerNorm):
    """`torch.nn.LayerNorm` on the LayerNormV4 and LayerNormGradV3 operators."""

    def forward(self, input: Tensor) -> Tensor:
        return layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)
