import numpy as np
from numpy.typing import DTypeLike

from ascops import Array
from ascops_loss.ctc_loss_v2.reference import log_alphas, states_of


def reference(
    *inputs: Array, blank: int, zero_infinity: bool, dtype: DTypeLike = np.float64
) -> tuple[Array]:
    grad_out, log_probs, targets, input_lengths, target_lengths, losses, log_alpha = inputs
    grad = np.zeros(log_probs.shape, dtype)
    for n, (steps, loss) in enumerate(zip(input_lengths, losses.astype(dtype), strict=True)):
        if not np.isfinite(loss):
            grad[:steps, n] = 0 if zero_infinity and loss > 0 else np.nan
            continue
        classes = states_of(targets, target_lengths, n, blank)
        sample = log_probs[:steps, n].astype(dtype)
        alpha = log_alpha[n, :steps, : classes.size].astype(dtype)
        beta = log_alphas(sample[::-1], classes[::-1])[::-1, ::-1]
        emitted = sample[:, classes]
        by_state = np.where(emitted == -np.inf, 0, np.exp(alpha + beta + loss - emitted))
        posterior = np.zeros_like(sample)
        np.add.at(posterior.T, classes, np.minimum(by_state, 1).T)
        grad[:steps, n] = grad_out.astype(dtype)[n] * (np.exp(sample) - posterior)
    return (grad,)
