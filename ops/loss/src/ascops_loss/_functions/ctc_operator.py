"""The operator behind `ctc_loss`. It is not registered."""

from typing import Any

from ascops import FLOAT32, Array, DType, Input, Operator, Output, Plan, Platform, Shape, TensorDesc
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
    outputs = (Output("neg_log_likelihood"), Output("grad", optional=True))
    attrs = ctc.ATTRS

    def infer_shape(
        self,
        log_probs: Shape,
        targets: Shape,
        input_lengths: TensorDesc,
        target_lengths: TensorDesc,
        grad_out: Shape | None,
        *,
        blank: int,
    ) -> tuple[Shape, Shape | None]:
        known, _ = ctc.merge_shapes(log_probs, targets, input_lengths, target_lengths, blank)
        return known[1:2], None if grad_out is None else ctc.merge_batch(known, grad_out=grad_out)

    def infer_dtype(self, log_probs: DType, *_: Any) -> tuple[DType, DType]:
        return FLOAT32, log_probs

    def reads_strided(self, log_probs: TensorDesc, *_: Any) -> tuple[str, ...]:
        return ctc_tiling.reads_strided(log_probs)

    def check_values(self, *inputs: Array, blank: int) -> None:
        log_probs, targets, _, target_lengths, _ = inputs
        ctc.check_targets(log_probs, targets, target_lengths, blank)

    def tiling(
        self, *inputs: TensorDesc, platform: Platform, blank: int, zero_infinity: bool
    ) -> Plan:
        log_probs, targets, _, target_lengths, grad_out = inputs
        states = ctc_tiling.states_of(target_lengths) if grad_out else 0
        plans = [
            plan(
                log_probs,
                targets,
                target_lengths,
                states=states,
                platform=platform,
                blank=blank,
                zero_infinity=zero_infinity,
                wide=True,
            )
            for plan in ((forward.plan, backward.plan) if grad_out else (forward.plan,))
        ]
        steps, batch, _ = log_probs.shape
        log_alpha = TensorDesc((batch, steps, states), FLOAT32)
        return Plan.chain(plans[0].variant, *plans, scratch={"log_alpha": log_alpha})


CTC = Ctc()
