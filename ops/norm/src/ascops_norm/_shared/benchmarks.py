"""A norm and its three gradients, beside PyTorch's autograd."""

from collections.abc import Callable
from typing import Any

from ascops_devkit.bench import Peer, torch_eager


def with_autograd(norm: Callable[..., Any], **options: Any) -> list[Peer]:
    """They take dy, x, a weight and a bias, and give `norm(torch, x, ...)` and its gradients."""

    def peer(name: str, compiled: bool) -> Peer:
        functions: dict[Any, Callable[..., Any]] = {}

        def run(torch: Any, dy: Any, *inputs: Any) -> tuple[Any, ...]:
            if torch not in functions:
                functions[torch] = torch.compile(norm, dynamic=False) if compiled else norm
            leaves = [each.detach().requires_grad_() for each in inputs]
            y = functions[torch](torch, *leaves)
            return y, *torch.autograd.grad(y, leaves, dy)

        return torch_eager(run, name=name, grad=True, **options)

    return [peer("torch", compiled=False), peer("torch.compile", compiled=True)]
