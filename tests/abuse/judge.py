"""The rule for any call: a quick, short AscopsError with nothing written, or a right answer."""

import time
import traceback
import warnings

import numpy as np

import ascops

REFUSED = object()
_SECONDS = 2
_LARGE = 1 << 20


def attempt(function, /, *args, **keywords):
    """The call's result, or REFUSED. Arrays may have changed only if there is a result."""
    arrays = list(arrays_in((args, keywords)))
    before = _contents(arrays)
    start = time.thread_time()
    try:
        with warnings.catch_warnings(action="error"):
            # PyTorch's losses give the same warning for such a call, which is valid.
            warnings.filterwarnings("ignore", ".* so the loss broadcasts them")
            result = function(*args, **keywords)
    except ascops.AscopsError as error:
        result, message, named = REFUSED, str(error), error.operator
    assert time.thread_time() - start < _SECONDS, "too slow"
    if result is REFUSED:
        assert len(message) < 1000
        assert _contents(arrays) == before, f"written before: {message}"
        owner = getattr(function, "__self__", function)
        if isinstance(owner, ascops.Operator) or owner.__module__.startswith("ascops_"):
            assert named, f"no name on: {message}"
    return result


def _contents(arrays):
    return [np.asarray(array).tobytes() for array in arrays]


def arrays_in(value, depth=4):
    if isinstance(value, np.ndarray):
        if value.size < _LARGE and not value.dtype.hasobject:
            yield value
    elif isinstance(value, tuple | list | dict) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item, depth - 1)


def plain(value):
    """With its arrays copied into ordinary ones."""
    if isinstance(value, np.ndarray) and value.size < _LARGE:
        dtype = value.dtype if value.dtype.isnative else value.dtype.newbyteorder()
        return np.array(value, dtype, order="C")
    if isinstance(value, list) and any(isinstance(item, np.ndarray) for item in value):
        return [plain(item) if isinstance(item, np.ndarray) else item for item in value]
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return value


def assert_same(actual, expected):
    actual, expected = list(arrays_in(actual)), list(arrays_in(expected))
    for got, wanted in zip(map(plain, actual), map(plain, expected), strict=True):
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        with np.errstate(invalid="ignore"):
            assert np.array_equal(got, wanted, equal_nan=True), f"{got} is not {wanted}"


class Faults:
    """Gathers every failure in a test, each under the input that caused it."""

    def __init__(self):
        self.found, self.tried = [], 0

    def about(self, name, value=""):
        self._about = name, value
        return self

    def __enter__(self):
        self.tried += 1

    def __exit__(self, kind, error, trace):
        if isinstance(error, Exception):
            name, value = self._about
            place = traceback.extract_tb(trace)[-1]
            self.found.append(
                f"{name} = {_brief(value)}: {kind.__name__}: {str(error)[:300]} "
                f"({place.filename}:{place.lineno})"
            )
        return isinstance(error, Exception)


def _brief(value):
    if isinstance(value, np.ndarray):
        return f"{type(value).__name__} {value.dtype} {value.shape} {value.strides}"
    if isinstance(value, float | np.generic) or (isinstance(value, int) and abs(value) < 1 << 99):
        return repr(value)
    return type(value).__name__
