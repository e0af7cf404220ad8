from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

import ascops_random
from ascops import ArgumentError, Array
from ascops.front import named, shown
from ascops.torch import as_tensor, borrow_array, call, numpy_dtype, require_tensors
from ascops_random._functions.arguments import as_number, as_size
from ascops_random.torch import _eager
from ascops_random.torch._arguments import (
    arranged,
    asked_dtype,
    check_device,
    check_out,
    draw_seed,
    memory_order,
    restored,
)

_SAMPLERS: dict[str, Callable[..., Array]] = {
    name: getattr(ascops_random, name) for name in ("uniform", "normal", "bernoulli")
}


@named
def rand(
    size: int | Sequence[int],
    *sizes: int,
    generator: torch.Generator | None = None,
    out: Tensor | None = None,
    dtype: torch.dtype | None = None,
    layout: torch.layout | None = None,
    device: torch.device | str | None = None,
    requires_grad: bool = False,
    pin_memory: bool | None = False,
) -> Tensor:
    """`torch.rand`, on the stream of `ascops_random.uniform`."""
    shape: Any = size if not sizes and isinstance(size, (tuple, list)) else (size, *sizes)
    usual = out is layout is device is None and not (requires_grad or pin_memory)
    if usual and (y := _eager.new(_eager.uniform, 0.0, 1.0, shape, dtype, generator)) is not None:
        return y
    require_tensors("rand", ("out",), out=out)
    check_device(device)
    if layout not in (None, torch.strided) or pin_memory:
        raise ArgumentError(
            f"the result must be strided and not pinned: layout is {layout}, "
            f"pin_memory is {pin_memory}"
        )
    dtype = asked_dtype(dtype, out) or torch.get_default_dtype()
    y = _sample("uniform", None, [0.0, 1.0], generator, shape, dtype, out)
    return y.requires_grad_() if requires_grad else y


@named
def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: torch.Generator | None = None
) -> Tensor:
    """`torch.nn.init.uniform_`: it fills `tensor` from [a, b), unseen by autograd."""
    require_tensors("uniform_", tensor=tensor)
    low, high = _number("a", a), _number("b", b)
    if _eager.fill(_eager.uniform, tensor, low, high, generator):
        return tensor
    return _fill(tensor, "uniform", [low, high], generator)


@named
def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: torch.Generator | None = None
) -> Tensor:
    """`torch.nn.init.normal_`: it fills `tensor` with normal samples, unseen by autograd."""
    require_tensors("normal_", tensor=tensor)
    mean, std = _number("mean", mean), _number("std", std)
    if _eager.fill(_eager.normal, tensor, mean, std, generator):
        return tensor
    return _fill(tensor, "normal", [mean, std], generator)


@named
def bernoulli(
    input: Tensor,
    p: float | None = None,
    *,
    generator: torch.Generator | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`torch.bernoulli`. With `p`, `input` gives only the shape and dtype. Its gradient is zero."""
    if p is out is None and (y := _eager.bernoulli(input, generator)) is not None:
        return y
    require_tensors("bernoulli", ("out",), input=input, out=out)
    order = memory_order(input) if out is None else None
    input, dtype = arranged(input, order), (input if out is None else out).dtype
    numbers = [] if p is None else [_number("p", p)]
    return restored(_sample("bernoulli", input, numbers, generator, input.shape, dtype, out), order)


@named
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: torch.Generator | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`torch.multinomial`. It never draws a class of weight 0."""
    require_tensors("multinomial", ("out",), input=input, out=out)
    if not 1 <= num_samples < 1 << 63:
        raise ArgumentError(
            f"num_samples must be 1 or more, in 64 bits: it is {shown(num_samples)}"
        )
    asked_dtype(torch.int64, out)
    check_out(out, (*input.shape[:-1], num_samples))
    seed = draw_seed(generator).to(input.device)
    options = {"num_samples": num_samples, "from_weights": True, "replacement": replacement}
    y = call("stateless_sample_multinomial", input, seed, seed.new_zeros(()), **options)
    return y if out is None else out.resize_(y.shape).copy_(y)


def _number(name: str, value: Any) -> float:
    if isinstance(value, float):
        return value
    return float(value) if isinstance(value, Tensor) and value.ndim == 0 else as_number(name, value)


def _sample(
    kind: str,
    given: Tensor | None,
    numbers: list[float],
    generator: torch.Generator | None,
    size: Sequence[int],
    dtype: torch.dtype,
    out: Tensor | None,
) -> Tensor:
    if not torch.compiler.is_compiling() and not any(isinstance(n, torch.SymInt) for n in size):
        as_size(size)
    check_out(out, size)
    if out is None or out.shape != tuple(size):
        y = _draw(kind, given, numbers, draw_seed(generator), size, dtype)
        return y if out is None else out.resize_(size).copy_(y)
    if out.requires_grad and torch.is_grad_enabled():
        raise ArgumentError("out must not require grad: it does")
    return _fill(out, kind, numbers, generator, given)


def _fill(
    out: Tensor,
    kind: str,
    numbers: list[float],
    generator: torch.Generator | None,
    given: Tensor | None = None,
) -> Tensor:
    order = memory_order(out)
    with torch.no_grad():
        given = None if given is None else arranged(given, order)
        _draw_into(arranged(out, order), kind, given, numbers, draw_seed(generator))
    return out


def _run(
    kind: str, given: Tensor | None, numbers: Sequence[float], seed: Tensor, **result: Any
) -> Array:
    """A sampler's parameters are the numbers or, without any, the tensor."""
    tensors = [] if given is None else [borrow_array(given, "input")]
    return _SAMPLERS[kind](*(numbers or tensors), seed=int(seed), **result)


# The registered operators take the shape as data, which would hide it from torch.compile.
@torch.library.custom_op("ascops_random::draw", mutates_args=())
def _draw(
    kind: str,
    given: Tensor | None,
    numbers: Sequence[float],
    seed: Tensor,
    size: Sequence[int],
    dtype: torch.dtype,
) -> Tensor:
    return as_tensor(_run(kind, given, numbers, seed, size=size, dtype=numpy_dtype(dtype)))


@torch.library.custom_op("ascops_random::draw_", mutates_args=("out",))
def _draw_into(
    out: Tensor, kind: str, given: Tensor | None, numbers: Sequence[float], seed: Tensor
) -> None:
    _run(kind, given, numbers, seed, out=borrow_array(out, "tensor"))


def _empty(kind: str, given: Any, numbers: Any, seed: Tensor, size: Any, dtype: Any) -> Tensor:
    return (seed if given is None else given).new_empty(size, dtype=dtype)


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return None, torch.zeros_like(grad), None, None, None, None


_draw.register_fake(_empty)
_draw.register_autograd(_backward)
