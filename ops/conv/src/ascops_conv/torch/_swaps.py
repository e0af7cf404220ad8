"""What `ascops.torch.swap` may replace."""

import sys

from ascops.torch import Replacement
from ascops_conv.torch._deform_conv2d import Deforming


def _is_torchvisions(kind: type) -> bool:
    """A model can hold one only if torchvision has been imported."""
    return kind is getattr(sys.modules.get("torchvision.ops"), "DeformConv2d", None)


REPLACEMENTS = (Replacement(_is_torchvisions, Deforming),)
