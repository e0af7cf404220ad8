"""An operator's arguments, as `ascops run` and `ascops trace` take them."""

import ast
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from ascops._errors import ArgumentError
from ascops._operator import Operator
from ascops._tensors import Array


class InputFiles:
    """Reads .npy files, and remembers which, so that no output is written over one."""

    def __init__(self) -> None:
        self.paths: list[str] = []

    def load(self, path: str) -> Array:
        self.paths.append(path)
        try:
            with Path(path).open("rb") as file, np.errstate(all="raise"):
                array = np.lib.format.read_array(file, allow_pickle=False)
        except (OverflowError, FloatingPointError):
            raise ArgumentError(
                f"cannot read {path} as a .npy file: a size in its header is beyond 2^63"
            ) from None
        except Exception as error:  # NumPy evaluates the header, which can fail in any way.
            raise ArgumentError(f"cannot read {path} as a .npy file: {error}") from None
        # The format has no name for bfloat16, so NumPy saves it as two raw bytes.
        return array.view(ml_dtypes.bfloat16) if array.dtype == np.dtype("V2") else array


def parse_arguments(
    operator: Operator, arguments: list[str], load: Callable[[str], Array]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The inputs and the attributes."""
    names = [each.name for each in operator.inputs]
    lists = {each.name for each in operator.inputs if each.is_list}

    def read(name: str, text: str) -> Any:
        return tuple(map(load, text.split(","))) if name in lists else load(text)

    named: dict[str, Any] = {}
    files = []
    for argument in arguments:
        name, equals, text = argument.partition("=")
        is_file = os.path.exists(argument)  # noqa: PTH110 (Path raises for a long list of values)
        if is_file or not (equals and name.isidentifier()):
            files.append(argument)
        elif name in named:
            raise ArgumentError(f"{name} is given twice")
        else:
            named[name] = read(name, text) if text.lower().endswith(".npy") else _literal(text)
    unnamed = [name for name in names if name not in named]
    if len(files) > len(unnamed):
        raise ArgumentError(
            f"the inputs are {', '.join(names)}: {files[len(unnamed)]} is one too many"
        )
    named |= zip(unnamed, map(read, unnamed, files), strict=False)
    return tuple(named.pop(name, None) for name in names), named


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.title() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
