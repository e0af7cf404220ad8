"""The operator behind `ctc_loss`. It is not registered."""

from typing import Any

from ascops import FLOAT32, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops_loss._shared import ctc, ctc_tiling
from ascops_loss.ctc_loss_v2 import definition as forward
from ascops_loss.ctc_loss_v2_grad import definition as backward


class Ctc(Operator):
    """The forward pass and, if there is a `grad_out`, the gradient, in one call.

    The losses are float32. So is log_alpha, of which 16 bits would leave little of the gradient. It
    is kept only if the gradient needs it.
    """

    name = "ctc_loss"
    inputs = (*forward.CTCLossV2.inputs, Input("grad_out", (FLOAT32,), optional=True))
    attrs = (ctc.BLANK, ctc.ZERO_INFINITY)
    outputs = (Output("neg_log_likelihood"), Output("grad", optional=True))

    def infer_shape(self, *inputs: Any, blank: int) -> tuple[Shape, Any]:
        *given, grad_out = inputs
        known, _ = ctc.merge_shapes(*given, blank=blank)
        return known[1:2], None if grad_out is None else ctc.merge_batch(known, grad_out=grad_out)

    def infer_dtype(self, log_probs: DType, *_: Any) -> tuple[DType, DType]:
        return FLOAT32, log_probs

    reads_strided = forward.CTCLossV2.reads_strided
    check_values = forward.CTCLossV2.check_values

    def tiling(self, *inputs: TensorDesc, platform: Platform, **attrs: Any) -> Plan:
        log_probs, _, _, target_lengths, grad_out = inputs
        states = ctc_tiling.states_of(target_lengths) if grad_out else 0
        passes = (forward.plan, backward.plan) if grad_out else (forward.plan,)
        plans = [plan(inputs, states, platform, wide=True, **attrs) for plan in passes]
        steps, batch, _ = log_probs.shape
        log_alpha = TensorDesc((batch, steps, states), FLOAT32)
        return Plan.chain(plans[0].variant, *plans, scratch={"log_alpha": log_alpha})


CTC = Ctc()
