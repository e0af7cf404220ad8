from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Array,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    TensorDesc,
    drivers,
)
from ascops.tiling import lesser
from ascops_loss._shared import nll
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.reduction import finish
from ascops_loss._shared.threads import threads_for


class NLLLoss(Operator):
    """y = -weight[target] * x[target] at each position, reduced.

    x is [C], [N, C] or [N, C, H, W], target has its shape without C, and weight is [C].
    total_weight is the sum of the positions' weights, which "mean" divides by.
    """

    inputs = (Input("x", FLOATS), nll.TARGET, Input("weight", FLOATS, optional=True, like="x"))
    outputs = (Output("y"), Output("total_weight"))
    attrs = nll.ATTRS
    variants = ("empty", "per_position", "blocked_reduction")

    def infer_shape(
        self, x: Shape, target: Shape, weight: Shape | None, *, reduction: str
    ) -> tuple[Shape, Shape]:
        _, positions = nll.merge_shapes(x, target, weight)
        return positions if reduction == "none" else (), ()

    def infer_dtype(self, x: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any], ...]:
        return x, x

    def reads_strided(self, x: TensorDesc, *_: Any) -> tuple[str, ...]:
        return ("x",) if nll.layout_of(x) else ()

    def check_values(self, x: Array, target: Array, _: Any, *, ignore_index: int) -> None:
        check_labels("target", target, x.shape[x.ndim > 1], ignore_index)

    def tiling(
        self, *inputs: TensorDesc, platform: Platform, reduction: str, ignore_index: int
    ) -> Plan:
        x, target, _ = inputs
        look_up = drivers.elementwise(
            KernelSource(__file__),
            "nll_loss",
            (x.dtype,),
            target.size,
            platform,
            threads=threads_for(platform, lesser(target.size, platform.tile_elements)),
            traffic=target.size * nll.POSITION_BYTES,
            classes=x.shape[int(x.ndim > 1)],
            **nll.position_fields(x, target, ignore_index),
        )
        total = finish(x.dtype, reduction, platform)
        # As in PyTorch, the one position of rank 1 counts towards total_weight under "none" too.
        if reduction == "none" and x.ndim > 1:
            return Plan.chain("per_position", look_up, total.bind(y=None))
        variant = "blocked_reduction" if target.size else "empty"
        return Plan.chain(variant, look_up.bind(y=None), total)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        x = np.log(rng.dirichlet(np.ones(128), 4096)).astype(np.float32)
        return (x, rng.integers(128, size=4096)), {}
