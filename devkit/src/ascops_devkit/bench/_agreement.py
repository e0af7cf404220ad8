"""Whether a peer does the same work as we do. Accuracy is the matter of `ascops verify`."""

from collections.abc import Callable, Sequence

import numpy as np

from ascops import FLOATS, Array

# Peers round their intermediate values in other places.
_CLOSE = dict(zip(FLOATS, (2.0**-10, 2.0**-7, 2.0**-4), strict=True))
_MOST_COMPARED = 1 << 16


def disagreement(
    ours: Sequence[Array], theirs: Sequence[Array], agree: Callable[[Array, Array], bool] | None
) -> str:
    """What is wrong, if anything. A peer may lack our last outputs, or have more."""
    if not (ours and theirs):
        return "there is no output to compare"
    for index, (a, b) in enumerate(zip(ours, theirs, strict=False)):
        if a.shape != b.shape:
            return f"its output {index} has shape {b.shape}, and ours has {a.shape}"
        if not (agree or _close)(a, b):
            return f"its output {index} disagrees with ours"
    return ""


def _close(ours: Array, theirs: Array) -> bool:
    tolerance = _CLOSE.get(ours.dtype, _CLOSE[FLOATS[0]])
    if ours.size > _MOST_COMPARED:
        where = _sample(ours)
        ours, theirs = ours[where], theirs[where]
    a, b = ours.astype(np.float32, copy=False), theirs.astype(np.float32, copy=False)
    typical = float(np.abs(b[np.isfinite(b) & (b != 0)]).sum()) / max(1, int(np.count_nonzero(b)))
    return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance * typical, equal_nan=True))


def _sample(array: Array) -> tuple[Array, ...]:
    """Both ends, places at random, and in an array of nearly all zeros the other elements."""
    places = np.random.default_rng(0).integers(array.size, size=_MOST_COMPARED)
    places = np.append(places, (0, array.size - 1))
    if np.count_nonzero(array.flat[places]) < places.size // 100:
        places = np.append(places, np.flatnonzero(array.view(f"u{array.itemsize}") != 0))
    return np.unravel_index(places, array.shape)
