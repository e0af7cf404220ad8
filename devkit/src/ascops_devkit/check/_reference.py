"""Compares an operator's outputs with those of the user's Python function."""

import contextlib
import reprlib
import runpy
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ascops import FLOATS, ArgumentError, Array
from ascops.lists import apply, flatten, members
from ascops_devkit.check._subject import is_integer
from ascops_devkit.checker._findings import Finding
from ascops_devkit.testing import Cancellation, stat_rel_err
from ascops_devkit.testing._trial import ask


class Reference:
    """`reference(*inputs, **attrs)` in a file. It gets floats as float64, and the attributes that
    it names."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._function = runpy.run_path(str(path)).get("reference")
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None
        if not callable(self._function):
            raise ArgumentError(f"--reference must define a function `reference`: {path} does not")

    def judge(
        self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], outputs: Mapping[str, Any]
    ) -> list[Finding]:
        """A finding for each output that is wrong."""
        findings = []
        scale = max(map(_typical, flatten(inputs).values()), default=0.0)
        for (name, actual), wanted in zip(
            outputs.items(), self._results(inputs, attrs, len(outputs)), strict=True
        ):
            if actual is None or wanted is None:
                continue
            got = members(actual)
            stated = members(wanted) if isinstance(actual, tuple) else [wanted]
            expected = [self._numbers(name, each) for each in stated]
            problems = [f"it has {len(got)} tensors"] * (len(got) != len(expected))
            problems += filter(None, map(_problem, got, expected, [scale] * len(got)))
            if problems:
                message = f"{name} is not what {self._path.name} gives: {problems[0]}"
                fix = "mend the kernel or its tiling, if the reference is right"
                findings.append(Finding("wrong-result", message, fix, buffer=name))
        return findings

    def _results(
        self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], count: int
    ) -> list[Any]:
        assert self._function
        arrays = [None if each is None else apply(_widened, each) for each in inputs.values()]
        try:
            results = ask(self._function, arrays, attrs)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None
        listed = list(results) if isinstance(results, tuple) else [results]
        if results is None or len(listed) != count:
            raise ArgumentError(
                f"--reference must return an array for each of {count} outputs: "
                f"{self._path} returns {0 if results is None else len(listed)}"
            )
        return listed

    def _numbers(self, name: str, value: Any) -> Array:
        with contextlib.suppress(TypeError, ValueError):
            if np.can_cast((array := np.asarray(value)).dtype, complex):
                return array
        raise ArgumentError(
            f"--reference must return numbers: for {name}, {self._path} gives {reprlib.repr(value)}"
        )

    def _failure(self, error: BaseException) -> ArgumentError:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f":{f.lineno}" for f in frames if f.filename == str(self._path)][-1:])
        return ArgumentError(f"--reference {self._path}{line}: {type(error).__name__}: {error}")


def _widened(array: Array) -> Array:
    exact = array.dtype.kind == "b" or is_integer(array.dtype)
    return array.astype(array.dtype if exact else complex if array.dtype.kind == "c" else float)


def _typical(array: Array) -> float:
    sizes = np.abs(_widened(array.ravel()[:65_536]) * 1.0)
    return float(sizes[np.isfinite(sizes)].max(initial=0.0))


def _problem(actual: Array, wanted: Array, scale: float) -> str | None:
    if wanted.size == actual.size == 1:  # Projects write a scalar as (1,).
        wanted = wanted.reshape(actual.shape)
    if actual.dtype in FLOATS or actual.dtype.kind in "iub":
        # The formula is unknown, so any result may be what is left of terms of typical size.
        return stat_rel_err(actual, wanted, Cancellation(scale + _typical(wanted))).problem
    if actual.dtype.kind == "c":
        return _problem(actual.real, wanted.real, scale) or _problem(
            actual.imag, wanted.imag, scale
        )
    # Other dtypes have no standard of their own. They are held to float32's, once rounded.
    rounded = wanted.astype(actual.dtype).astype(np.float64)
    return _problem(actual.astype(np.float32), rounded, scale)
