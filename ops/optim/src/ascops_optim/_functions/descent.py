"""The front functions of PyTorch's Adam, AdamW and SGD."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascops import Array
from ascops.front import is_integer, named
from ascops.lists import members
from ascops_optim._shared.hyperparameters import amount, below_one, refusal, several
from ascops_optim.apply_adam_w_v2.definition import ApplyAdamWV2
from ascops_optim.fused_adamw.definition import FusedAdamw
from ascops_optim.fused_sgd.definition import SGD_STEP

ADAMW, FUSED_ADAMW = ApplyAdamWV2(), FusedAdamw()
BETAS = several(2, below_one)


@named
def adamw_step(
    param: Array,
    grad: Array,
    exp_avg: Array,
    exp_avg_sq: Array,
    max_exp_avg_sq: Array | None = None,
    *,
    step: int,
    lr: float = 1e-3,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: float = 1e-2,
    maximize: bool = False,
) -> None:
    """Update `param` and its averages as step number `step`, from 1, of `torch.optim.AdamW` does.

    Giving `max_exp_avg_sq` selects AMSGrad. It has the dtype of `grad`; the other arrays have that
    dtype too, or are all float32.
    """
    (beta1, beta2), count = BETAS("betas", betas), _count("step", step)
    ADAMW(
        *(param, exp_avg, exp_avg_sq, grad, count, max_exp_avg_sq),
        lr=amount("lr", lr),
        beta1=beta1,
        beta2=beta2,
        weight_decay=amount("weight_decay", weight_decay),
        eps=amount("eps", eps),
        amsgrad=max_exp_avg_sq is not None,
        maximize=maximize,
    )


@named
def fused_adamw_step(
    params: Sequence[Array],
    grads: Sequence[Array],
    exp_avgs: Sequence[Array],
    exp_avg_sqs: Sequence[Array],
    max_exp_avg_sqs: Sequence[Array] | None = None,
    *,
    steps: int | Sequence[int],
    lr: float = 1e-3,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: float = 1e-2,
    decoupled: bool = True,
    maximize: bool = False,
) -> None:
    """`adamw_step` on lists, in one launch. `steps` is one number, or one for each parameter.

    Without `decoupled` the decay is that of `torch.optim.Adam`. The averages are float32 or have
    the dtype of `params`.
    """
    beta1, beta2 = BETAS("betas", betas)
    if isinstance(steps, list | tuple):
        counts = list(np.array([[_count("steps", step)] for step in steps], np.int64))
    else:
        counts = list(np.full((len(members(params)), 1), _count("steps", steps), np.int64))
    FUSED_ADAMW(
        *(params, grads, exp_avgs, exp_avg_sqs, max_exp_avg_sqs, counts, None, None),
        _schedule(lr, 1 - beta1, weight_decay),
        beta2=beta2,
        eps=amount("eps", eps),
        amsgrad=bool(members(max_exp_avg_sqs)),
        maximize=maximize,
        decoupled=decoupled,
    )


@named
def fused_sgd_step(
    params: Sequence[Array],
    grads: Sequence[Array],
    buffers: Sequence[Array] | None = None,
    *,
    lr: float = 1e-3,
    momentum: float = 0.0,
    dampening: float = 0.0,
    weight_decay: float = 0.0,
    nesterov: bool = False,
    maximize: bool = False,
    is_first_step: bool = False,
) -> None:
    """Update `params` and their momentum `buffers` as `torch.optim.SGD` does, in one launch.

    With `is_first_step` the buffers become the gradients, whatever they held.
    """
    momentum, dampening = amount("momentum", momentum), amount("dampening", dampening)
    if momentum and not members(buffers):
        raise refusal("momentum", "0 where there are no buffers", momentum)
    SGD_STEP(
        *(params, grads, buffers, _schedule(lr, momentum, weight_decay)),
        dampening=dampening if momentum else 0.0,  # As in PyTorch.
        nesterov=nesterov,
        maximize=maximize,
        is_first_step=is_first_step,
    )


def _count(name: str, step: Any) -> int:
    if not (is_integer(step) and 1 <= step < 1 << 63):
        raise refusal(name, "an int from 1 to 2^63 - 1", step)
    return int(step)


def _schedule(lr: float, momentum: float, weight_decay: float) -> Array:
    return np.array([amount("lr", lr), momentum, amount("weight_decay", weight_decay)], np.float32)
