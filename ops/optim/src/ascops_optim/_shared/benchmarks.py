"""What the operators' benchmarks share."""

from collections.abc import Callable
from typing import Any

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Peer, normal, torch_peer

FLOAT32_ONLY = FLOATS[:1]
CONVOLUTION = (256, 256, 3, 3)
"""A convolution's weight, which CAME takes as a batch of 3 x 3 matrices."""
LISTS = ((1, 32), (100, 32), (20, 129), (28, 768))
"""Layers and their width: from one small layer to far beyond the cache."""


def optimizer(name: str, make: Callable[..., Any], **options: Any) -> Peer:
    """The first input is the parameter and the second its gradient. `make` takes torch and a list.

    The optimizer starts from its own zero state, and only the parameter is compared.
    """

    def prepare(torch: Any, param: Any, grad: Any, *_: Any) -> Callable[[], Any]:
        param.grad = grad
        step = make(torch, [param]).step

        def run() -> Any:
            step()
            return param

        return run

    return torch_peer(name, prepare, **options)


def layers(size: Shape, dtype: Any) -> tuple[list[Array], list[Array]]:
    """Each layer's weight, square unless `size` has both its axes, and bias; and gradients."""
    count, rows, cols = (*size, size[-1])[:3]
    shapes = [(rows, cols), (rows,)] * count
    params, grads = ([normal(shape, dtype, seed=seed) for shape in shapes] for seed in (0, 1))
    return params, grads


def optimizer_of_lists(name: str, count: int, kind: str, **options: Any) -> Peer:
    """`optimizer` for `count` parameters, then their gradients. `kind` is in torch.optim."""

    def prepare(torch: Any, *tensors: Any) -> Callable[[], Any]:
        params = tensors[:count]
        for param, grad in zip(params, tensors[count:], strict=False):
            param.grad = grad
        step = getattr(torch.optim, kind)(params, **options).step

        def run() -> Any:
            step()
            return params

        return run

    return torch_peer(name, prepare)


def roots(r: Any, c: Any, rows: Any, cols: Any, beta: float) -> Any:
    """For PyTorch's side of CAME's parts 2 and 4: updates r and c, and gives 1 / sqrt(r c / d)."""
    r.copy_(r.float().lerp(rows / len(c), 1 - beta))
    c.copy_(c.float().lerp(cols / len(r), 1 - beta))
    r, c = r.float(), c.float()
    return (r / r.mean()).rsqrt()[:, None] * c.rsqrt()
