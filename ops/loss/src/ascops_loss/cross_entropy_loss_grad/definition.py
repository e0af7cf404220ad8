from typing import Any

import numpy as np

from ascops import (
    FLOATS,
    Array,
    DType,
    Input,
    KernelSource,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    drivers,
)
from ascops_loss._shared import cross_entropy as shared
from ascops_loss._shared.labels import check_labels
from ascops_loss.cross_entropy_loss import definition as forward


class CrossEntropyLossGrad(Operator):
    """x_grad = grad_loss * (sum(weight * t) * exp(log_prob) - weight * t), for each row.

    t is as in CrossEntropyLoss, and so is what "mean" divides by. An ignored row gets zeros.
    """

    inputs = (
        Input("grad_loss", FLOATS),
        Input("log_prob", FLOATS, like="grad_loss"),
        shared.LABELS,
        forward.WEIGHT,
    )
    outputs = (Output("x_grad"),)
    attrs = forward.ATTRS
    variants = shared.VARIANTS

    def infer_shape(self, *inputs: Any, reduction: str, label_smoothing: float) -> tuple[Shape]:
        grad_loss, log_prob, target, weight = inputs
        x, rows = forward.merge_matrix("log_prob", log_prob, target, weight, label_smoothing)
        shared.loss_shape(rows, grad_loss, reduction)
        return (x,)

    def infer_dtype(self, grad_loss: DType, *_: Any) -> tuple[DType]:
        return (grad_loss,)

    def check_values(self, *inputs: Array, ignore_index: int) -> None:
        _, log_prob, target, _ = inputs
        check_labels("target", target, log_prob.shape[1], ignore_index)

    def tiling(
        self,
        *inputs: Any,
        platform: Platform,
        reduction: str,
        ignore_index: int,
        label_smoothing: float,
    ) -> Plan:
        grad_loss, log_prob, target, weight = inputs
        steps = shared.Steps(log_prob, platform, reduction)
        steps.share_weights(weight)
        steps.weigh_labels(target, ignore_index)
        steps.scale_rows(grad_loss, weighs=False)
        rows = drivers.rows(
            KernelSource(__file__),
            "cross_entropy_grad",
            (log_prob.dtype,),
            (steps.rows, steps.classes),
            platform,
            reductions=0,
            labelled=True,
            ignore_index=ignore_index,
            label_bytes=target.dtype.itemsize,
            hard=1 - label_smoothing,
            even=label_smoothing / steps.classes,
        )
        steps.add_rows(rows)
        return steps.plan(None)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        log_prob = np.log(rng.dirichlet(np.ones(1000), 256)).astype(np.float32)
        return (np.ones(256, np.float32), log_prob, rng.integers(1000, size=256)), {
            "reduction": "none"
        }
