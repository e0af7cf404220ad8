import torch

from ascops import ArgumentError, DTypeError, ShapeError
from ascops.torch import call, require_tensors

# For each rank, the operator's format and PyTorch's for the same order in memory.
_CHANNELS_LAST = {4: ("NHWC", torch.channels_last), 5: ("NDHWC", torch.channels_last_3d)}


@torch.fx.wrap
def batch_norm(
    input: torch.Tensor,
    running_mean: torch.Tensor | None,
    running_var: torch.Tensor | None,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> torch.Tensor:
    """`torch.nn.functional.batch_norm` for inference, in which `momentum` plays no part."""
    if training:
        raise ArgumentError(
            "[batch_norm] only inference is supported, so call .eval() on the layer: "
            "training is True"
        )
    if running_mean is None or running_var is None:
        raise ArgumentError(
            "[batch_norm] running_mean and running_var are required, as track_running_stats=True "
            f"keeps them: {'running_mean' if running_mean is None else 'running_var'} is None"
        )
    statistics = {"running_mean": running_mean, "running_var": running_var}
    require_tensors(
        "batch_norm", ("weight", "bias"), input=input, weight=weight, bias=bias, **statistics
    )
    if input.ndim < 2:
        raise ShapeError(f"[batch_norm] input must be [N, C, ...]: input is {tuple(input.shape)}")
    mean = _float32("running_mean", running_mean)
    parameters = (
        torch.ones_like(mean) if weight is None else _float32("weight", weight),
        torch.zeros_like(mean) if bias is None else _float32("bias", bias),
        mean,
        _float32("running_var", running_var),
    )
    if input.ndim in _CHANNELS_LAST and not input.is_contiguous():
        format, memory_format = _CHANNELS_LAST[input.ndim]
        if input.is_contiguous(memory_format=memory_format):
            y = call("bn_infer", input.movedim(1, -1), *parameters, epsilon=eps, format=format)
            return y.movedim(-1, 1)
    return call("bn_infer", input, *parameters, epsilon=eps)


def _float32(name: str, tensor: torch.Tensor) -> torch.Tensor:
    if not tensor.is_floating_point():
        raise DTypeError(f"[batch_norm] {name} must be a real float: {name} is {tensor.dtype}")
    return tensor.float()


class _Inference(torch.nn.modules.batchnorm._BatchNorm):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if isinstance(input, torch.Tensor):  # A tracer's proxy has no rank yet.
            self._check_input_dim(input)
        statistics = (self.running_mean, self.running_var)
        return batch_norm(input, *statistics, self.weight, self.bias, self.training, eps=self.eps)


class BatchNorm1d(_Inference, torch.nn.BatchNorm1d):
    """`torch.nn.BatchNorm1d` on the BNInfer operator. It runs in eval mode only."""


class BatchNorm2d(_Inference, torch.nn.BatchNorm2d):
    """`torch.nn.BatchNorm2d` on the BNInfer operator. It runs in eval mode only."""


class BatchNorm3d(_Inference, torch.nn.BatchNorm3d):
    """`torch.nn.BatchNorm3d` on the BNInfer operator. It runs in eval mode only."""
