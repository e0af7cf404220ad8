"""What `ascops.torch.swap` may replace."""

import sys
from typing import Any

import torch

from ascops.torch import Replacement
from ascops_conv._shared.convolution import MOST_DILATION, MOST_KERNEL, MOST_PAD, MOST_STRIDE
from ascops_conv.torch import _convolution as ours
from ascops_conv.torch._deform_conv2d import Deforming

_LIMITS = {"kernel_size": MOST_KERNEL, "stride": MOST_STRIDE, "dilation": MOST_DILATION}


def _is_torchvisions(kind: type) -> bool:
    """A model can hold one only if torchvision has been imported."""
    return kind is getattr(sys.modules.get("torchvision.ops"), "DeformConv2d", None)


def _beyond_limits(module: Any) -> str | None:
    for name, most in _LIMITS.items():
        if max(getattr(module, name)) > most:
            return f"its {name} is over {most}"
    if module.padding_mode == "zeros" and max(module._reversed_padding_repeated_twice) > MOST_PAD:
        return f"its padding is over {MOST_PAD}"
    if not (module.in_channels and module.out_channels):
        return "it has no channels"
    return None


def _is_slower(module: Any) -> bool:
    """By the kinds of layer and the CPU of the sweep. Small layers have only 8 logical cores."""
    if torch.backends.cpu.get_cpu_capability() != "AVX2" or torch.get_num_threads() > 8:
        return True
    if not isinstance(module, torch.nn.Conv2d):
        return True
    weight: torch.Tensor = module.weight
    is_stem: bool = module.groups == 1 and module.in_channels < 8
    return is_stem or weight.stride() != torch.empty(weight.shape, device="meta").stride()


REPLACEMENTS = (
    Replacement(_is_torchvisions, Deforming),
    *(
        Replacement(getattr(torch.nn, name), getattr(ours, name), _beyond_limits, _is_slower)
        for name in ("Conv1d", "Conv2d", "ConvTranspose2d")
    ),
)
