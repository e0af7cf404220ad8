from typing import Any

import numpy as np

from ascops import Array
from ascops_devkit.testing import Case, Draw, Float32Run
from ascops_loss.ctc_loss_v2.cases import call_with_64_bit_offsets
from ascops_loss.ctc_loss_v2.cases import draw as draw_forward
from ascops_loss.ctc_loss_v2.cases import excluded as excluded
from ascops_loss.ctc_loss_v2.reference import reference as forward
from ascops_loss.ctc_loss_v2_grad.definition import CTCLossV2Grad
from ascops_loss.ctc_loss_v2_grad.reference import reference


@np.errstate(all="ignore")
def draw(d: Draw) -> Case:
    case = draw_forward(d)
    dtype = case.inputs[0].dtype
    loss, log_alpha = forward(*case.inputs, blank=case.attrs["blank"])
    # Some of the vendor's routes widen log_alpha to a multiple of 8.
    log_alpha = np.pad(log_alpha, ((0, 0), (0, 0), (0, d.choice((0, -log_alpha.shape[2] % 8)))))
    grad_out = d.floats(loss.shape, dtype, special=(0.0, np.nan))
    return Case(grad_out, *case.inputs, loss.astype(dtype), log_alpha.astype(dtype), **case.attrs)


def allowances(*inputs: Array, blank: int, zero_infinity: bool) -> dict[str, Any]:
    (grad,) = reference(*inputs, blank=blank, zero_infinity=zero_infinity, dtype=np.float32)
    return {"grad": Float32Run(grad)}


def call(d: Draw) -> None:
    call_with_64_bit_offsets(CTCLossV2Grad(), draw(d))
