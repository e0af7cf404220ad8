"""The accuracy standard, `stat_rel_err`."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from ascops import FLOATS, Array, DTypeError
from ascops_devkit.testing._allowances import Allowance
from ascops_devkit.testing._floats import finfo

# For each dtype: the limit of the mean relative error, and the floor under its denominator.
_STANDARD = dict(
    zip(FLOATS, [(2.0**-13, 2.0**-23), (2.0**-10, 2.0**-11), (2.0**-7, 2.0**-8)], strict=True)
)
_LARGEST_OVER_MEAN = 10


@final
@dataclass(frozen=True)
class Comparison:
    """How one output compares with its reference. It is true if the output passes."""

    problem: str | None = None
    mere: float = 0.0
    """The mean relative error."""
    mare: float = 0.0
    """The largest."""
    allowed: int = 0
    """Elements that needed the allowance, and so are in neither figure."""

    def __bool__(self) -> bool:
        return self.problem is None


@np.errstate(all="ignore")
def stat_rel_err(
    actual: Array, expected: ArrayLike, allowance: Allowance | None = None
) -> Comparison:
    """Judge `actual` by the standard of its dtype. Integers must be equal."""
    expected = np.asarray(expected)
    if actual.shape != expected.shape:
        return Comparison(f"its shape is {actual.shape}, not {expected.shape}")
    if actual.dtype.kind in "iub":
        return _all_equal(actual, expected, actual != expected)
    if actual.dtype not in _STANDARD:
        raise DTypeError(
            f"actual must be float32, float16, bfloat16 or integers: it is {actual.dtype}"
        )
    threshold, floor = _STANDARD[actual.dtype]
    got, wanted = actual.astype(np.float64), _overflowed(expected, actual.dtype)
    counted = np.isfinite(got) & np.isfinite(wanted)
    wrong = ~counted & _differ(got, wanted)
    at_edge = np.asarray(False)
    if allowance is not None and wrong.any():
        # An allowed error may carry a value across the point where it rounds to infinity.
        bound = allowance._bound(expected, actual.dtype)
        ends = [_overflowed(expected + bound * side, actual.dtype) for side in (-1, 1)]
        straddles = np.isfinite(bound) & (np.isinf(ends[0]) != np.isinf(ends[1]))
        at_edge = wrong & straddles & (np.sign(expected) * got >= float(finfo(actual.dtype).max))
    if not (special := _all_equal(got, wanted, wrong & ~at_edge)):
        return special

    error = np.abs(got - wanted)
    relative = np.where(counted, error / (np.abs(wanted) + floor), 0.0)

    def judge(excused: Array) -> Comparison:
        left = np.where(excused, 0.0, relative)
        allowed = int(np.count_nonzero(excused))
        mere = float(left.sum()) / max(1, int(np.count_nonzero(counted)) - allowed)
        mare = float(left.max(initial=0.0))
        if mare >= _LARGEST_OVER_MEAN * threshold:
            rule = (
                f"largest relative error is {mare:.3g}, over {_LARGEST_OVER_MEAN * threshold:.3g}"
            )
        elif mere >= threshold:
            rule = f"mean relative error is {mere:.3g}, over {threshold:.3g}"
        else:
            return Comparison(None, mere, mare, allowed + int(np.count_nonzero(at_edge)))
        return Comparison(f"its {rule}; {_worst(got, wanted, left)}", mere, mare, allowed)

    plain = judge(np.asarray(False))
    if plain or allowance is None:
        return plain
    return judge((relative >= threshold) & (error <= allowance._bound(wanted, actual.dtype)))


@np.errstate(all="ignore")
def exactly(actual: Array, expected: Array) -> Comparison:
    """Whether `actual` is `expected` rounded to its dtype, down to the sign of a zero."""
    got, wanted = actual.astype(np.float64), expected.astype(actual.dtype).astype(np.float64)
    wrong_zero = (wanted == 0) & (np.signbit(got) != np.signbit(wanted))
    return _all_equal(got, wanted, _differ(got, wanted) | wrong_zero)


def _overflowed(expected: Array, dtype: np.dtype[Any]) -> Array:
    """In float64, with infinity for the values that round to it in `dtype`."""
    info = finfo(dtype)
    halfway = (float(info.max) + 2.0**info.maxexp) / 2
    wanted = expected.astype(np.float64)
    return np.where(np.abs(wanted) >= halfway, np.copysign(np.inf, wanted), wanted)


def _differ(got: Array, wanted: Array) -> Array:
    return np.asarray((got != wanted) & ~(np.isnan(got) & np.isnan(wanted)))


def _all_equal(got: Array, wanted: Array, wrong: Array) -> Comparison:
    if count := np.count_nonzero(wrong):
        return Comparison(f"it differs in {count} of {got.size}; {_worst(got, wanted, wrong)}")
    return Comparison()


def _worst(got: Array, wanted: Array, badness: Array) -> str:
    index = np.unravel_index(np.argmax(badness), got.shape)
    ours, theirs = (f"{a[index]:{'d' if a.dtype.kind in 'iu' else '.9g'}}" for a in (got, wanted))
    return f"element {list(map(int, index))} is {ours}, not {theirs}"
