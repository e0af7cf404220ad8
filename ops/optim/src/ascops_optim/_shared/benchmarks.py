"""What the operators' benchmarks share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ascops import FLOATS, Shape
from ascops_devkit.bench import Benchmark, Peer, torch_peer

MATRIX_SWEEP = [(576, 1536), (49152, 576), (4096, 8), (16, 1 << 18), (513, 4099)]


def cases(
    benchmark: Callable[..., Benchmark], shapes: Sequence[Shape], dtypes: Sequence[Any] = FLOATS[:1]
) -> dict[str, Callable[[], Benchmark]]:
    return {
        f"{'x'.join(map(str, shape))} {dtype}": partial(benchmark, shape, dtype)
        for shape in shapes
        for dtype in dtypes
    }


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


def roots(r: Any, c: Any, rows: Any, cols: Any, beta: float) -> Any:
    """For PyTorch's side of CAME's parts 2 and 4: updates r and c, and gives 1 / sqrt(r c / d)."""
    r.lerp_(rows / len(c), 1 - beta)
    c.lerp_(cols / len(r), 1 - beta)
    return (r / r.mean()).rsqrt()[:, None] * c.rsqrt()
