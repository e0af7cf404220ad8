"""What the benchmarks share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascops import FLOATS, Array, Shape
from ascops_devkit.bench import Peer, normal, onnx_runtime


def log_probabilities(shape: Shape, dtype: Any) -> Array:
    logits = normal(shape)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))).astype(dtype)


def labels(shape: Shape | int, low: int, high: int) -> Array:
    return np.random.default_rng(1).integers(low, high, shape)


def torch_mean_loss(name: str, x: Array) -> Callable[..., Any]:
    """A peer's function for `torch.nn.functional.<name>`, whose own mean may overflow float16."""

    def whole(torch: Any, x: Any, target: Any) -> Any:
        return getattr(torch.nn.functional, name)(x, target)

    def by_rows(torch: Any, x: Any, target: Any) -> Any:
        return getattr(torch.nn.functional, name)(x, target, reduction="none").mean()

    return by_rows if x.dtype == np.float16 and len(x) >= 65536 else whole


def onnx_loss(op_type: str, x: Array) -> list[Peer]:
    """ONNX has no loss for bfloat16."""
    return [] if x.dtype == FLOATS[2] else [onnx_runtime(op_type, opset=13)]
