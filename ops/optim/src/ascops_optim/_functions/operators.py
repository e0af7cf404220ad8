"""The front functions of the registered operators."""

from collections.abc import Sequence

import numpy as np

from ascops import Array
from ascops.front import named
from ascops_optim._shared.hyperparameters import amount, fraction, threshold
from ascops_optim.apply_came_part1.definition import ApplyCamePart1
from ascops_optim.apply_came_part2.definition import ApplyCamePart2
from ascops_optim.apply_came_part3.definition import ApplyCamePart3
from ascops_optim.apply_came_part4.definition import ApplyCamePart4
from ascops_optim.inplace_apply_keras_momentum.definition import InplaceApplyKerasMomentum
from ascops_optim.inplace_apply_rms_prop.definition import InplaceApplyRMSProp

RMS_PROP, KERAS_MOMENTUM = InplaceApplyRMSProp(), InplaceApplyKerasMomentum()
PART1, PART2, PART3, PART4 = ApplyCamePart1(), ApplyCamePart2(), ApplyCamePart3(), ApplyCamePart4()

Scalar = float | np.floating | Array
Sums = tuple[Array, Array, Array]


@named
def rms_prop_step(
    var: Array,
    grad: Array,
    ms: Array,
    mom: Array,
    *,
    lr: Scalar,
    rho: Scalar = 0.9,
    momentum: Scalar = 0.0,
    epsilon: Scalar = 1e-7,
) -> None:
    """Update `var` and its state, `ms` and `mom`, by TensorFlow's rule.

    ms = rho * ms + (1 - rho) * grad^2; mom = momentum * mom + lr * grad / sqrt(ms + epsilon);
    var -= mom.
    """
    lr, rho = amount("lr", lr), fraction("rho", rho)
    momentum, epsilon = amount("momentum", momentum), amount("epsilon", epsilon)
    RMS_PROP(var, ms, mom, lr, rho, momentum, epsilon, grad)


@named
def keras_momentum_step(
    var: Array, grad: Array, accum: Array, *, lr: Scalar, momentum: Scalar, nesterov: bool = False
) -> None:
    """Update `var` and its state: accum = momentum * accum - lr * grad, then var += accum.

    With `nesterov`, var += momentum * accum - lr * grad, with the new `accum`.
    """
    lr, momentum = amount("lr", lr), amount("momentum", momentum)
    KERAS_MOMENTUM(var, accum, lr, grad, momentum, use_nesterov=nesterov)


@named
def came_part1(grad: Array, *, eps: Scalar = 1e-30) -> Sums:
    """The sums of grad^2 + eps over each row, each column and all of each matrix in `grad`."""
    rows, cols, total = PART1(grad, amount("eps", eps))
    return rows, cols, total


@named
def came_part2(
    grad: Array,
    sum_grad_r: Array,
    sum_grad_c: Array,
    sum_grad_rc: Scalar,
    r: Array,
    c: Array,
    *,
    beta2: Scalar = 0.999,
    sum_r: Scalar | None = None,
    global_shape: Sequence[int] | Array | None = None,
) -> tuple[Array, Array]:
    """Update `r` and `c` from the sums of part 1. Returns u and the sum of its squares.

    For a shard, `global_shape`, `sum_r` (from before the update) and the sums cover all shards.
    """
    sums = (sum_grad_r, sum_grad_c, sum_grad_rc)
    _, _, u, sum_square_u = PART2(grad, *sums, r, c, fraction("beta2", beta2), sum_r, global_shape)
    return u, sum_square_u


@named
def came_part3(
    u: Array,
    sum_square_u: Scalar,
    m: Array,
    *,
    eps: Scalar = 1e-16,
    beta1: Scalar = 0.9,
    clip_threshold: Scalar = 1.0,
    global_shape: Sequence[int] | Array | None = None,
) -> Sums:
    """Move `m` towards the clipped `u`. Returns the sums of their squared difference plus `eps`.

    It clips by the mean square. For the published CAME pass sqrt(N * M * sum_square_u).
    """
    eps, beta1 = amount("eps", eps), fraction("beta1", beta1)
    scalars = (eps, beta1, threshold("clip_threshold", clip_threshold), sum_square_u)
    _, rows, cols, total = PART3(u, m, *scalars, global_shape, use_first_moment=True)
    return rows, cols, total


@named
def came_part4(
    param: Array,
    m: Array,
    sum_u_r: Array,
    sum_u_c: Array,
    sum_u_rc: Scalar,
    r: Array,
    c: Array,
    *,
    lr: Scalar,
    beta3: Scalar = 0.9999,
    weight_decay: Scalar = 0.0,
    sum_r: Scalar | None = None,
    global_shape: Sequence[int] | Array | None = None,
) -> None:
    """Update `r` and `c`, which are not those of part 2, from the sums of part 3; then `param`."""
    scalars = (amount("weight_decay", weight_decay), amount("lr", lr), fraction("beta3", beta3))
    PART4(param, m, r, c, *scalars, sum_u_r, sum_u_c, sum_u_rc, sum_r, global_shape)
