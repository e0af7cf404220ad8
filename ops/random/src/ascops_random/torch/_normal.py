from collections.abc import Sequence
from typing import Any

import torch

import ascops_random
from ascops import ArgumentError, DTypeError
from ascops.front import named
from ascops.torch import as_tensor, borrow_array, numpy_dtype, require_tensors
from ascops_random._functions.arguments import as_signed, broadcast
from ascops_random.torch import _eager
from ascops_random.torch._arguments import asked_dtype, check_device, check_out, draw_seed


@named
def normal(
    mean: float | torch.Tensor = 0.0,
    std: float | torch.Tensor = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: torch.Generator | None = None,
    out: torch.Tensor | None = None,
    dtype: torch.dtype | None = None,
    device: torch.device | str | None = None,
    requires_grad: bool = False,
    seed: int | None = None,
    offset: int = 0,
) -> torch.Tensor:
    """`torch.normal` on the stream of `ascops_random.normal`, whose values `seed` gives.

    Without `seed`, one is drawn from `generator` or PyTorch's default generator. As in PyTorch,
    the gradients for `mean` and `std` are zero.
    """
    usual = out is device is seed is None and type(offset) is int and not (offset or requires_grad)
    if usual and (y := _eagerly(mean, std, size, dtype, generator)) is not None:
        return y
    require_tensors("normal", ("out",), out=out)
    check_device(device)
    if seed is not None and generator is not None:
        raise ArgumentError(f"seed must be None if there is a generator: seed is {seed}")
    tensors = [each for each in (mean, std) if isinstance(each, torch.Tensor)]
    operands = _operand("mean", mean), _operand("std", std)
    dtype = asked_dtype(dtype, out)
    if dtype is None and tensors:
        dtype = torch.promote_types(tensors[0].dtype, tensors[-1].dtype)
    if size is None:
        shapes = (tuple(each.shape) for each in operands)
        size = broadcast(*shapes) if tensors or out is None else out.shape
    check_out(out, size)
    state = torch.tensor([as_signed("seed", seed or 0), as_signed("offset", offset)], device="cpu")
    if seed is None:
        state[0] = draw_seed(generator)
    y = _normal(*operands, state, size, dtype or torch.get_default_dtype())
    if out is not None:
        y = (out if out.shape == y.shape else out.resize_(y.shape)).copy_(y)
    return y.requires_grad_() if requires_grad else y


def _eagerly(mean: Any, std: Any, size: Any, dtype: Any, generator: Any) -> torch.Tensor | None:
    if type(mean) is type(std) is torch.Tensor and size is dtype is None:
        if not (mean.dtype is std.dtype is torch.float32 and mean.shape == std.shape):
            return None
        size, dtype = mean.shape, mean.dtype
    elif not type(mean) is type(std) is float:
        return None
    return _eager.new(_eager.normal, mean, std, size, dtype, generator)


def _operand(name: str, value: float | torch.Tensor) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value
    if not isinstance(value, int | float):
        raise DTypeError(f"{name} must be a number or a tensor: {name} is {value!r:.80}")
    return torch.tensor(value, dtype=torch.float64, device="cpu")


# The registered operators take the shape as data, which would hide it from torch.compile.
@torch.library.custom_op("ascops_random::normal", mutates_args=())
def _normal(
    mean: torch.Tensor,
    std: torch.Tensor,
    state: torch.Tensor,
    size: Sequence[int],
    dtype: torch.dtype,
) -> torch.Tensor:
    seed, offset = state.tolist()
    arrays = borrow_array(mean, "mean"), borrow_array(std, "std")
    # Numbers take the quickest route.
    m, s = (float(a) if a.ndim == 0 and a.dtype == float else a for a in arrays)
    return as_tensor(
        ascops_random.normal(m, s, size, seed=seed, offset=offset, dtype=numpy_dtype(dtype))
    )


def _empty(mean: torch.Tensor, std: Any, state: Any, size: Any, dtype: Any) -> torch.Tensor:
    return mean.new_empty(size, dtype=dtype)


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.shapes = inputs[0].shape, inputs[1].shape


def _backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    return *map(grad.new_zeros, ctx.shapes), None, None, None


_normal.register_fake(_empty)
_normal.register_autograd(_backward, setup_context=_save)
