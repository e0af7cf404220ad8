from typing import Any
from unittest import mock

import numpy as np

from ascops import Array, Operator
from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_loss._shared import ctc_tiling
from ascops_loss.ctc_loss_v2.definition import CTCLossV2

_BYTES_FOR_A_LABEL = 72  # In the gradient's smallest plan, with room to spare.


def draw(d: Draw) -> Case:
    work = d.budget // 4
    width = d.size(
        min(d.platform.simt_ub_bytes // _BYTES_FOR_A_LABEL - 16, int(work**0.5)), least=0
    )
    steps = d.size(min(400, work // (width + 1)), least=0, edges=(32,))
    if d.chance(0.8):  # Enough steps that most targets have an alignment.
        steps += width + width // 3
    batch = d.size(min(70, max(2, work // ((steps + 1) * (width + 4)))), least=0)
    classes = d.size(max(2, min(700, d.budget // (steps * batch + 1))), least=2)
    blank = d.choice((0, classes - 1, classes // 2))

    logits = d.rng.normal(0, d.choice((1.0, 5.0)), (steps, batch, classes))
    log_probs = logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)
    if d.chance(0.15) and log_probs.size:
        places = d.rng.integers(log_probs.size, size=3)
        log_probs.flat[places] = d.choice((-np.inf, np.nan, -1e4))

    integers = d.choice(("int64", "int32"))
    input_lengths = d.integers(batch, integers, d.choice((steps, steps // 2, 0)), steps)
    target_lengths = d.integers(batch, integers, d.choice((width, 0)), width)
    targets = d.integers((batch, width + d.choice((0, 3))), integers, 0, classes - 2)
    targets += targets >= blank
    used = np.arange(targets.shape[1]) < target_lengths[:, None]
    targets[~used] = d.choice((blank, -1, classes))
    return Case(
        log_probs.astype(d.dtype()),
        targets[used] if d.chance() else targets,
        input_lengths,
        target_lengths,
        blank=blank,
        zero_infinity=d.chance(),
    )


def excluded(*, blank: int) -> dict[str, int]:
    return {"targets": blank}


def allowances(*_: Array) -> dict[str, Any]:
    """A logarithm near 0 is the difference between 1 and a sum of probabilities close to it."""
    return {"neg_log_likelihood": Cancellation(2.0), "log_alpha": Cancellation(2.0)}


def call(d: Draw) -> None:
    call_with_64_bit_offsets(CTCLossV2(), draw(d))


def call_with_64_bit_offsets(unused: Operator, case: Case) -> None:
    """No case is large enough to get them. An operator that is `unused` has no cached plan."""
    with mock.patch.object(ctc_tiling, "_LOOP_OVERRUN", 1 << 31):
        unused(*case.inputs, **case.attrs)
