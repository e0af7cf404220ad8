"""The rules that CTCLossV2 and its gradient share."""

from collections.abc import Sequence

import numpy as np

from ascops import ArgumentError, Array, Attr, Input, Shape, ShapeError, TensorDesc
from ascops.front import surely_within
from ascops.shapes import UNKNOWN, merge, with_rank
from ascops_loss._shared.labels import are_classes, refuse_any
from ascops_loss._shared.nll import REDUCTION

_INTEGERS = ("int64", "int32")
TARGETS = (
    Input("targets", _INTEGERS),
    Input("input_lengths", _INTEGERS, value_dependent=True, like="targets"),
    Input("target_lengths", _INTEGERS, value_dependent=True, like="targets"),
)
BLANK = Attr("blank", int, default=0, minimum=0)
ZERO_INFINITY = Attr("zero_infinity", bool, default=False)
ATTRS = (BLANK, REDUCTION, ZERO_INFINITY)


def merge_batch(log_probs: Shape, **shapes: Shape) -> Shape:
    """The shape of log_probs, given tensors that have an element for each sample."""
    steps, batch, classes = with_rank("log_probs", log_probs, 3)
    for name, shape in shapes.items():
        if (known := merge((batch,), shape)) is None:
            samples = "sample" if batch == UNKNOWN else f"of {batch} samples"
            raise ShapeError(
                f"{name} must have one element for each {samples}: "
                f"{name} is {shape}, log_probs is {log_probs}"
            )
        batch = known[0]
    return steps, batch, classes


def merge_shapes(
    log_probs: Shape,
    targets: Shape,
    input_lengths: TensorDesc,
    target_lengths: TensorDesc,
    *,
    blank: int,
) -> tuple[Shape, int]:
    """All that is known of the shape of log_probs, and the states of the longest target."""
    steps, batch, classes = merge_batch(
        log_probs, input_lengths=input_lengths.shape, target_lengths=target_lengths.shape
    )
    if classes == 0:
        raise ShapeError(f"log_probs must have a class for the blank: log_probs is {log_probs}")
    if UNKNOWN != classes <= blank:
        raise ArgumentError(f"blank must be a class, from 0 to {classes - 1}: blank is {blank}")
    targets = with_rank("targets", targets, 1, 2)
    if len(targets) == 2:
        if (known := merge((batch,), targets[:1])) is None:
            raise ShapeError(
                f"padded targets must have a row for each of {batch} samples: targets is {targets}"
            )
        batch = known[0]
    _check_lengths("input_lengths", input_lengths, steps, "the steps of log_probs")
    width = targets[1] if len(targets) == 2 else UNKNOWN
    _check_lengths("target_lengths", target_lengths, width, "the width of targets")
    lengths = target_lengths.summary
    if lengths is None:
        return (steps, batch, classes), UNKNOWN
    if len(targets) == 1 and merge(targets, (lengths.total,)) is None:
        raise ShapeError(
            f"concatenated targets must have as many labels as target_lengths sum to: "
            f"targets is {targets}, and the sum is {lengths.total}"
        )
    return (steps, batch, classes), 2 * lengths.most + 1


def _check_lengths(name: str, lengths: TensorDesc, most: int, limit: str) -> None:
    known = lengths.summary
    if known and (known.least < 0 or UNKNOWN != most < known.most):
        array = np.array(lengths.values)
        if most == UNKNOWN:
            refuse_any(name, array, array < 0, "0 or more")
        refuse_any(name, array, (array < 0) | (array > most), f"from 0 to {most}, {limit}")


def check_targets(inputs: Sequence[Array], blank: int) -> None:
    """`inputs` begin with CTCLossV2's."""
    log_probs, targets, _, target_lengths, *_ = inputs
    classes = log_probs.shape[2]
    if blank == 0 and surely_within(targets, 1, classes - 1):
        return
    labels = targets
    used: Array | bool = True
    if targets.ndim == 2:  # Padding may hold anything.
        used = np.arange(targets.shape[1]) < target_lengths[:, None]
        labels = targets[used]
    others = np.count_nonzero(labels != blank if blank else labels)
    if others == labels.size and are_classes(labels, classes):
        return
    wrong = ((targets < 0) | (targets >= classes) | (targets == blank)) & used
    rule = f"a class, from 0 to {classes - 1}, other than blank ({blank})"
    refuse_any("targets", targets, wrong, rule)
