import torch
from torch import Tensor

from ascops import ArgumentError, ShapeError
from ascops.front import shown
from ascops.torch import call, require_tensors
from ascops_norm.torch._arguments import affine, as_it_lies, attempt_channels, channels_second
from ascops_norm.torch._batch_norm import batch_norm, running_statistics

_LARGEST = torch.finfo(torch.float32).max


@torch.fx.wrap
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`torch.nn.functional.group_norm`. The result has the dtype and layout of `input`."""
    y = attempt_channels("group_norm_v2", input, weight, bias, num_groups=num_groups, eps=eps)
    if y is not None:
        return y
    require_tensors("group_norm", ("weight", "bias"), input=input, weight=weight, bias=bias)
    return _normalised(input, num_groups, affine("group_norm", input, weight, bias), eps)[0]


@torch.fx.wrap
def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """`torch.nn.functional.instance_norm`. The result has the dtype and layout of `input`."""
    require_tensors("instance_norm", ("weight", "bias"), input=input, weight=weight, bias=bias)
    parameters = affine("instance_norm", input, weight, bias)
    running = running_statistics(
        "instance_norm", input, running_mean, running_var, not use_input_stats
    )
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, *parameters, eps=eps)
    count = input.shape[2:].numel()
    if count == 1:
        raise ShapeError(
            f"[instance_norm] the input's own statistics need more than 1 spatial element: "
            f"input is {tuple(input.shape)}"
        )
    if not abs(momentum) <= _LARGEST:
        raise ArgumentError(
            f"[instance_norm] momentum must be finite in float32: momentum is {shown(momentum)}"
        )
    y = _normalised(input, input.shape[1], parameters, eps)[0]
    if running_mean is not None and running_var is not None and input.shape[0] > 0:
        # Taken again without eps, beside which a small variance has no digits left.
        with torch.no_grad():
            _, mean, rstd = _normalised(input, input.shape[1], parameters, 0.0)
        variance = rstd**-2 * (count / (count - 1))
        new = (
            torch.stack(running)
            .lerp(torch.stack((mean, variance)).mean(1), float(momentum))
            .detach()
        )
        running_mean.copy_(new[0])
        running_var.copy_(new[1])
    return y


def _normalised(
    input: Tensor, groups: int, parameters: tuple[Tensor, Tensor], eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    x, format = as_it_lies(input)
    y, mean, rstd = call("group_norm_v2", x, *parameters, num_groups=groups, eps=eps, format=format)
    return channels_second(y, format), mean, rstd


class GroupNorm(torch.nn.GroupNorm):
    """`torch.nn.GroupNorm` on the GroupNormV2 and GroupNormGrad operators."""

    def forward(self, input: Tensor) -> Tensor:
        return group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class _InstanceNorm(torch.nn.modules.instancenorm._InstanceNorm):
    def forward(self, input: Tensor) -> Tensor:
        alone = False
        if isinstance(input, Tensor):  # A tracer's proxy has no rank yet.
            self._check_input_dim(input)
            alone = input.ndim == self._get_no_batch_dim()
        tensors = (self.running_mean, self.running_var, self.weight, self.bias)
        own = self.training or not self.track_running_stats
        batch = input.unsqueeze(0) if alone else input
        y = instance_norm(batch, *tensors, own, self.momentum or 0.0, self.eps)
        return y.squeeze(0) if alone else y


class InstanceNorm1d(_InstanceNorm, torch.nn.InstanceNorm1d):
    """`torch.nn.InstanceNorm1d` on the GroupNormV2 and GroupNormGrad operators."""


class InstanceNorm2d(_InstanceNorm, torch.nn.InstanceNorm2d):
    """`torch.nn.InstanceNorm2d` on the GroupNormV2 and GroupNormGrad operators."""


class InstanceNorm3d(_InstanceNorm, torch.nn.InstanceNorm3d):
    """`torch.nn.InstanceNorm3d` on the GroupNormV2 and GroupNormGrad operators."""
