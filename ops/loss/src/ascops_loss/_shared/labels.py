"""Labels index memory, so each is checked before a kernel follows it."""

import numpy as np

from ascops import ArgumentError, Array, Shape, ShapeError
from ascops.front import surely_within
from ascops.shapes import UNKNOWN_RANK, merge

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 4, 8)}


def merge_rows(name: str, x: Shape, labels_name: str, labels: Shape) -> Shape:
    """All that is known of the shape of the labels, one for each row of classes in x."""
    if x == UNKNOWN_RANK:
        return labels
    if x[-1:] in ((), (0,)):
        raise ShapeError(f"{name} must end in an axis of 1 or more classes: {name} is {x}")
    if (rows := merge(x[:-1], labels)) is None:
        raise ShapeError(
            f"{labels_name} must have the shape of {name} without its classes: "
            f"{labels_name} is {labels}, {name} is {x}"
        )
    return rows


def are_classes(labels: Array, classes: int) -> bool:
    if surely_within(labels, 0, classes - 1):
        return True
    # Read as unsigned, a negative label is huge, so one pass finds the worst. On few labels, argmax
    # takes a fifth of the time of max.
    unsigned = labels.view(_UNSIGNED[labels.itemsize])
    return not labels.size or bool(0 <= labels.item(unsigned.argmax()) < classes)


def check_labels(name: str, labels: Array, classes: int, ignore_index: int | None = None) -> None:
    if surely_within(labels, 0, classes - 1, ignore_index) or are_classes(labels, classes):
        return
    wrong = (labels < 0) | (labels >= classes)
    rule = f"a class, from 0 to {classes - 1}"
    if ignore_index is not None:
        wrong &= labels != ignore_index
        rule += f", or ignore_index ({ignore_index})"
    refuse_any(name, labels, wrong, rule)


def refuse_any(name: str, values: Array, wrong: Array, rule: str) -> None:
    """Name the first of `values` that is `wrong`."""
    if np.count_nonzero(wrong):
        index = np.unravel_index(wrong.argmax(), wrong.shape)
        element = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise ArgumentError(f"each of {name} must be {rule}: {element} is {values[index]}")
