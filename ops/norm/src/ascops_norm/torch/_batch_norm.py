import torch
from torch import Tensor

from ascops import ArgumentError, ShapeError
from ascops.torch import call, require_tensors
from ascops_norm.torch._arguments import (
    affine,
    as_it_lies,
    attempt_channels,
    channels_second,
    float32,
)


@torch.fx.wrap
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """`torch.nn.functional.batch_norm`. The result has the dtype and layout of `input`."""
    tensors = (input, weight, bias, running_mean, running_var)
    y: Tensor | None = None
    if not training:
        # A refusal costs more than a small call, and BNInfer takes only float32 parameters.
        if isinstance(running_var, Tensor) and running_var.dtype is torch.float32:
            y = attempt_channels("bn_infer", *tensors, epsilon=eps)
    elif isinstance(input, Tensor) and input.ndim > 1 and input.numel() > input.shape[1]:
        y = attempt_channels("batch_norm_v3", *tensors, epsilon=eps, momentum=momentum)
    if y is not None:
        return y
    require_tensors("batch_norm", ("weight", "bias"), input=input, weight=weight, bias=bias)
    if input.shape == (0,):  # It has no channels, and PyTorch lets it pass.
        return input.clone()
    parameters = affine("batch_norm", input, weight, bias)
    running = running_statistics("batch_norm", input, running_mean, running_var, not training)
    x, format = as_it_lies(input)
    if not training:
        y = call("bn_infer", x, *parameters, *running, epsilon=eps, format=format)
        return channels_second(y, format)
    if input.shape[0] * input.shape[2:].numel() == 1:
        raise ShapeError(
            f"[batch_norm] training needs more than 1 value per channel: "
            f"input is {tuple(input.shape)}"
        )
    old = torch.stack(running).detach() if running else parameters[0].new_empty(0)
    y, new, _, _ = torch.ops.ascops_norm.batch_norm_training(
        x, *parameters, old, epsilon=eps, momentum=momentum, format=format
    )
    if running_mean is not None and running_var is not None:
        running_mean.copy_(new[0])
        running_var.copy_(new[1])
    return channels_second(y, format)


def running_statistics(
    function: str, input: Tensor, mean: Tensor | None, var: Tensor | None, required: bool
) -> list[Tensor]:
    """Both, in float32, or neither."""
    if mean is None and var is None and not required:
        return []
    if mean is None or var is None:
        raise ArgumentError(
            f"[{function}] running_mean and running_var go together, and only the input's own "
            f"statistics can stand in: {'running_mean' if mean is None else 'running_var'} is None"
        )
    named = {"running_mean": mean, "running_var": var}
    require_tensors(function, (), **named)
    for name, tensor in named.items():
        if tensor.shape != input.shape[1:2]:
            raise ShapeError(
                f"[{function}] {name} must have a number for each channel: "
                f"{name} is {tuple(tensor.shape)}, input is {tuple(input.shape)}"
            )
    return [float32(function, name, tensor) for name, tensor in named.items()]


@torch.fx.wrap
def _tracking(
    input: Tensor,
    tensors: tuple[Tensor | None, ...],
    batches: Tensor,
    momentum: float | None,
    eps: float,
) -> Tensor:
    """A step of training that is counted. Without a momentum, all batches weigh the same."""
    mean, var, weight, bias = tensors
    momentum = 1 / (float(batches) + 1) if momentum is None else momentum
    y = batch_norm(input, mean, var, weight, bias, True, momentum, eps)
    batches.add_(1)
    return y


class _BatchNorm(torch.nn.modules.batchnorm._BatchNorm):
    def forward(self, input: Tensor) -> Tensor:
        if isinstance(input, Tensor):  # A tracer's proxy has no rank yet.
            self._check_input_dim(input)
        tracks = self.training and self.track_running_stats
        mean, var = (
            (self.running_mean, self.running_var) if tracks or not self.training else (None, None)
        )
        tensors = (mean, var, self.weight, self.bias)
        if tracks and self.num_batches_tracked is not None:
            return _tracking(input, tensors, self.num_batches_tracked, self.momentum, self.eps)
        training = self.training or (mean is None and var is None)
        return batch_norm(input, *tensors, training, self.momentum or 0.0, self.eps)


class BatchNorm1d(_BatchNorm, torch.nn.BatchNorm1d):
    """`torch.nn.BatchNorm1d` on the BatchNormV3, BatchNormGradV3 and BNInfer operators."""


class BatchNorm2d(_BatchNorm, torch.nn.BatchNorm2d):
    """`torch.nn.BatchNorm2d` on the BatchNormV3, BatchNormGradV3 and BNInfer operators."""


class BatchNorm3d(_BatchNorm, torch.nn.BatchNorm3d):
    """`torch.nn.BatchNorm3d` on the BatchNormV3, BatchNormGradV3 and BNInfer operators."""
