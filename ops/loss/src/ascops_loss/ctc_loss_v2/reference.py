import numpy as np

from ascops import Array


def states_of(targets: Array, target_lengths: Array, sample: int, blank: int) -> Array:
    """The class of each state: the sample's labels, with blanks before, between and after."""
    length = target_lengths[sample]
    labels = targets[sample] if targets.ndim == 2 else targets[target_lengths[:sample].sum() :]
    classes = np.full(2 * length + 1, blank)
    classes[1::2] = labels[:length]
    return classes


def log_alphas(log_probs: Array, classes: Array) -> Array:
    """[step, state], in the dtype of `log_probs`, which is [step, class]."""
    may_skip = classes[2:] != classes[:-2]
    result = log_probs[:, classes]
    inflow = np.where(np.arange(classes.size) < 2, 0, -np.inf).astype(result.dtype)
    for alpha in result:
        alpha += inflow
        inflow = alpha.copy()
        inflow[1:] = np.logaddexp(inflow[1:], alpha[:-1])
        inflow[2:] = np.logaddexp(inflow[2:], np.where(may_skip, alpha[:-2], -np.inf))
    return result


def reference(
    log_probs: Array, targets: Array, input_lengths: Array, target_lengths: Array, *, blank: int
) -> tuple[Array, Array]:
    steps, batch, _ = log_probs.shape
    loss = np.where(target_lengths == 0, 0, np.inf)
    log_alpha = np.full((batch, steps, 2 * target_lengths.max(initial=0) + 1), -np.inf)
    for n in np.flatnonzero(input_lengths):
        classes = states_of(targets, target_lengths, int(n), blank)
        alphas = log_alphas(log_probs[: input_lengths[n], n].astype(np.float64), classes)
        log_alpha[n, : len(alphas), : classes.size] = alphas
        loss[n] = -np.logaddexp.reduce(alphas[-1, -2:])
    return loss, log_alpha
