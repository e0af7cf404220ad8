"""DeformableOffsets as a PyTorch user would write it: the peer in benchmarks and comparisons."""

from typing import Any

from ascops import Shape


def grid_sample(
    torch: Any,
    x: Any,
    offsets: Any,
    *,
    strides: Shape,
    pads: Shape,
    ksize: Shape,
    dilations: Shape = (1, 1, 1, 1),
    deformable_groups: int = 1,
) -> Any:
    """Takes and gives tensors with NHWC's axes, which may lie in memory in any order."""
    n, h, w, c = x.shape
    (_, ho, wo, _), (kh, kw), groups = offsets.shape, ksize, deformable_groups
    # Each is [N, G, Ho, kH, Wo, kW].
    dx, dy, mask = offsets.reshape(n, ho, wo, 3, groups, kh, kw).permute(3, 0, 4, 1, 5, 2, 6)
    rows = torch.arange(ho)[:, None] * strides[1] - pads[0] + torch.arange(kh) * dilations[1]
    columns = torch.arange(wo)[:, None] * strides[2] - pads[2] + torch.arange(kw) * dilations[2]
    py, px = rows[:, :, None, None] + dy, columns + dx
    grid = torch.stack(((2 * px + 1) / w - 1, (2 * py + 1) / h - 1), dim=-1)
    samples = torch.nn.functional.grid_sample(
        x.permute(0, 3, 1, 2).reshape(n * groups, c // groups, h, w),
        grid.reshape(n * groups, ho * kh, wo * kw, 2),
        align_corners=False,
    )
    y = samples * mask.reshape(n * groups, 1, ho * kh, wo * kw)
    return y.reshape(n, c, ho * kh, wo * kw).permute(0, 2, 3, 1)
