import functools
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
    ShapeError,
    TensorDesc,
    using,
)
from ascops.shapes import UNKNOWN, merge, with_rank
from ascops.tiling import REPEAT, ceil_div, float_bytes
from ascops_loss._shared import ctc, ctc_tiling
from ascops_loss.ctc_loss_v2.definition import CTCLossV2


def _own_bytes(chunk: int, lanes: int) -> int:
    """The posteriors, the links and a reduction's scratch."""
    return float_bytes(2 * chunk * lanes, lanes, ceil_div(lanes, REPEAT))


plan = functools.partial(
    ctc_tiling.plan, KernelSource(__file__), "ctc_loss_v2_grad", own_bytes=_own_bytes
)


class CTCLossV2Grad(Operator):
    """grad = grad_out * (exp(log_probs) - posterior): the gradient before a log-softmax.

    grad_out is [N], and the other inputs are those of CTCLossV2 and its outputs. No state's
    posterior is taken to be above 1. reduction has no effect.
    """

    inputs = (
        Input("grad_out", FLOATS),
        Input("log_probs", FLOATS, like="grad_out"),
        *ctc.TARGETS,
        Input("neg_log_likelihood", FLOATS, like="grad_out"),
        Input("log_alpha", FLOATS, like="grad_out"),
    )
    outputs = (Output("grad"),)
    attrs = ctc.ATTRS
    variants = ctc_tiling.VARIANTS

    def infer_shape(self, *inputs: Any, blank: int) -> tuple[Shape]:
        grad_out, log_probs, *targets, neg_log_likelihood, log_alpha = inputs
        known = ctc.merge_batch(log_probs, grad_out=grad_out, neg_log_likelihood=neg_log_likelihood)
        (steps, batch, classes), states = ctc.merge_shapes(known, *targets, blank=blank)
        log_alpha = with_rank("log_alpha", log_alpha, 3)
        leading = merge((batch, steps), log_alpha[:2])
        if leading is None or UNKNOWN != log_alpha[2] < states:
            raise ShapeError(
                f"log_alpha must be the forward's, {(batch, steps, states)}, or wider in its last "
                f"axis: log_alpha is {log_alpha}"
            )
        return ((leading[1], leading[0], classes),)

    def infer_dtype(self, grad_out: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any]]:
        return (grad_out,)

    def reads_strided(self, _: TensorDesc, log_probs: TensorDesc, *__: Any) -> tuple[str, ...]:
        return ctc_tiling.reads_strided(log_probs)

    def check_values(self, *inputs: Array, blank: int) -> None:
        ctc.check_targets(inputs[1:], blank)

    def tiling(
        self, *inputs: TensorDesc, platform: Platform, blank: int, zero_infinity: bool
    ) -> Plan:
        states = inputs[-1].shape[2]
        return plan(inputs[1:], states, platform, blank=blank, zero_infinity=zero_infinity)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        forward = CTCLossV2()
        inputs, attrs = forward.example()
        with using("cpu", "host"):
            loss, log_alpha = forward(*inputs, **attrs)
        return (np.ones_like(loss), *inputs, loss, log_alpha), attrs
