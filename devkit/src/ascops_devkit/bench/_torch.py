"""PyTorch as a peer. A peer's function takes the `torch` module, and then the inputs as tensors."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ascops import FLOATS, Array
from ascops_devkit.bench._benchmark import (
    FRESH,
    REUSED,
    Peer,
    Run,
    Runs,
    as_tuple,
    runs_of,
    threads,
)

_BFLOAT16 = FLOATS[2]


def torch_peer(
    name: str, prepare: Callable[..., Run | Runs], *, grad: bool = False, **options: Any
) -> Peer:
    """A peer that needs setting up, such as an optimizer. The options are those of `Peer`.

    It runs in inference mode, unless `grad` asks for autograd.
    """

    def prepare_tensors(*inputs: Any) -> Run | Runs:
        import torch

        torch.set_num_threads(threads())
        return prepare(torch, *map(_to_tensor, inputs))

    def context() -> Any:
        import torch

        return torch.inference_mode(not grad)

    needs = ("torch", *options.pop("needs", ()))
    return Peer(name, prepare_tensors, needs=needs, context=context, to_array=_to_array, **options)


def torch_eager(function: Callable[..., Any], *, name: str = "torch", **options: Any) -> Peer:
    """If `function` has a parameter `out`, it is timed with reused outputs too."""
    return torch_peer(name, functools.partial(runs_of, function), **options)


def torch_compile(
    function: Callable[..., Any],
    *,
    name: str = "torch.compile",
    **options: Any,
) -> Peer:
    """`function`, compiled for these very shapes."""

    def into(out: tuple[Any, ...], *arguments: Any) -> tuple[Any, ...]:
        # The compiler fuses each copy into the loop that makes the result.
        results = as_tuple(function(*arguments))
        return tuple(target.copy_(result) for target, result in zip(out, results, strict=True))

    def prepare(torch: Any, *tensors: Any) -> Runs:
        compiled = functools.partial(torch.compile, dynamic=False)
        fresh = functools.partial(compiled(function), torch, *tensors)

        def reused() -> Run:
            out = tuple(map(torch.empty_like, as_tuple(function(torch, *tensors))))
            return functools.partial(compiled(into), out, torch, *tensors)

        return {FRESH: lambda: fresh} | ({} if options.get("grad") else {REUSED: reused})

    return torch_peer(name, prepare, **options)


def torch_autograd(
    function: Callable[..., Any],
    *,
    leaves: int = 1,
    takes_dy: bool = False,
    compiled: bool = False,
    **options: Any,
) -> Peer:
    """It gives `function`'s result, and then the gradients of its first `leaves` arguments.

    The result is a loss or, with `takes_dy`, has its gradient as one more input before the others.
    """
    functions: dict[Any, Callable[..., Any]] = {}

    def run(torch: Any, *inputs: Any) -> tuple[Any, ...]:
        if torch not in functions:
            functions[torch] = torch.compile(function, dynamic=False) if compiled else function
        dy, arguments = (inputs[0], inputs[1:]) if takes_dy else (None, inputs)
        variables = [each.detach().requires_grad_() for each in arguments[:leaves]]
        y = functions[torch](torch, *variables, *arguments[leaves:])
        return y, *torch.autograd.grad(y, variables, dy)

    options.setdefault("name", "torch.compile" if compiled else "torch")
    return torch_eager(run, grad=True, **options)


def _to_tensor(value: Any) -> Any:
    """On the array's own memory."""
    import torch

    if not isinstance(value, np.ndarray):
        return value
    if value.dtype == _BFLOAT16:
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(value)


def _to_array(tensor: Any) -> Array:
    import torch

    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.detach().view(torch.int16)).view(_BFLOAT16)
    return np.asarray(tensor.detach().numpy())
