"""An operator's arguments, as `ascops run` and `ascops trace` take them."""

import ast
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from ascops._errors import ArgumentError
from ascops._operator import Operator
from ascops._tensors import Array, TensorDesc

_DESCRIPTION = re.compile(r"(\w+)\[([^\]]*)\]")
_MOST_BYTES = 1 << 30


class InputFiles:
    """Reads .npy files, and remembers which, so that no output is written over one.

    For a name such as `float16[8,64]` it makes an array up: floats from 0 to 1, or integer zeros.
    """

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.made_up = False

    def load(self, path: str) -> Array:
        if found := _DESCRIPTION.fullmatch(path):
            self.made_up = True
            return _made_up(path, *found.groups())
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
        outside_brackets = r",(?![^\[]*\])"
        return tuple(map(load, re.split(outside_brackets, text))) if name in lists else load(text)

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
            value = _literal(text)
            is_tensor = text.lower().endswith(".npy") or (name in names and isinstance(value, str))
            named[name] = read(name, text) if is_tensor else value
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


def _made_up(text: str, dtype: str, sizes: str) -> Array:
    if not re.fullmatch(r"(\d{1,12}(, ?\d{1,12})*,?)?", sizes):
        raise ArgumentError(f"a shape must be sizes with commas, as in float16[8,64]: it is {text}")
    tensor = TensorDesc(tuple(map(int, re.findall(r"\d+", sizes))), dtype)
    if tensor.nbytes > _MOST_BYTES:
        raise ArgumentError(f"a made-up input must be at most 1 GiB: {text} is {tensor.nbytes:,} B")
    if tensor.dtype.kind in "iub":
        return np.zeros(tensor.shape, tensor.dtype)
    values = np.random.default_rng(0).random(tensor.size, np.float32)
    return values.astype(tensor.dtype, copy=False).reshape(tensor.shape)
