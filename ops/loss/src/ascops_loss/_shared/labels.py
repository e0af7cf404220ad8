"""Labels index memory, so every one is checked before a kernel runs."""

import numpy as np

from ascops import ArgumentError, Array


def check_labels(name: str, labels: Array, classes: int, ignore_index: int | None = None) -> None:
    # Read as unsigned, a negative label is huge, so one pass settles the usual case.
    largest = int(labels.view(f"u{labels.itemsize}").max(initial=0))
    if largest < min(classes, 1 << 8 * labels.itemsize - 1):
        return
    wrong = (labels < 0) | (labels >= classes)
    rule = f"a class, from 0 to {classes - 1}"
    if ignore_index is not None:
        wrong &= labels != ignore_index
        rule += f", or ignore_index ({ignore_index})"
    refuse_any(name, labels, wrong, rule)


def refuse_any(name: str, values: Array, wrong: Array, rule: str) -> None:
    """Name the first of `values` that is `wrong`."""
    if wrong.any():
        index = np.unravel_index(wrong.argmax(), wrong.shape)
        element = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise ArgumentError(f"each of {name} must be {rule}: {element} is {values[index]}")
