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
    TensorDesc,
)
from ascops.shapes import UNKNOWN, UNKNOWN_RANK
from ascops_loss._shared import ctc, ctc_tiling

plan = functools.partial(ctc_tiling.plan, KernelSource(__file__), "ctc_loss_v2")


class CTCLossV2(Operator):
    """-ln of each target's probability over all alignments, and the forward recursion's states.

    log_probs is [T, N, C], the lengths are [N], and targets is [N, width] or concatenated. The loss
    is [N], and log_alpha is [N, T, 2S + 1] for a longest target of S labels. reduction and
    zero_infinity have no effect.
    """

    inputs = (Input("log_probs", FLOATS), *ctc.TARGETS)
    outputs = (Output("neg_log_likelihood"), Output("log_alpha"))
    attrs = ctc.ATTRS
    variants = ctc_tiling.VARIANTS

    def infer_shape(self, log_probs: Shape, *rest: Any, blank: int) -> tuple[Shape, Shape]:
        (steps, batch, _), states = ctc.merge_shapes(log_probs, *rest, blank=blank)
        if log_probs == UNKNOWN_RANK:
            return UNKNOWN_RANK, UNKNOWN_RANK
        return (batch,), (UNKNOWN,) * 3 if states == UNKNOWN else (batch, steps, states)

    def infer_dtype(self, log_probs: np.dtype[Any], *_: Any) -> tuple[np.dtype[Any], ...]:
        return log_probs, log_probs

    def reads_strided(self, log_probs: TensorDesc, *_: Any) -> tuple[str, ...]:
        return ctc_tiling.reads_strided(log_probs)

    def check_values(self, *inputs: Array, blank: int) -> None:
        ctc.check_targets(inputs, blank)

    def tiling(self, *inputs: TensorDesc, platform: Platform, blank: int) -> Plan:
        states = ctc_tiling.states_of(inputs[3])
        return plan(inputs, states, platform, blank=blank, zero_infinity=False)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        rng = np.random.default_rng(0)
        log_probs = np.log(rng.dirichlet(np.ones(29), (50, 4))).astype(np.float32)
        lengths = np.array([[50, 50, 42, 37], [12, 9, 10, 7]])
        return (log_probs, rng.integers(1, 29, (4, 12)), *lengths), {}
