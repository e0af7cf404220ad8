"""The arguments that `nll_loss` and `cross_entropy` share."""

import math
from typing import Any

import numpy as np

from ascops import FLOAT32, Array, DTypeError, Operator, Shape, ShapeError
from ascops.front import cached
from ascops_loss._functions.arguments import INT64, floats, integers
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.nll import IGNORE_INDEX, REDUCTION


def quick_loss(
    operator: Operator, input: Any, target: Any, weight: Any, **attrs: Any
) -> Array | None:
    """The loss of the usual (N, C) arrays, from an operator that leaves their labels unchecked.

    That halves the time of a small call. Any other arguments give None, and need a
    `Classification`, which also words their errors for the caller.
    """
    if not (
        type(input) is type(target) is np.ndarray
        and input.ndim == 2
        and target.dtype is INT64
        and (weight is None or (type(weight) is np.ndarray and weight.dtype is FLOAT32))
    ):
        return None
    try:
        loss = operator(input, target, weight, **attrs)[0]
    except (DTypeError, ShapeError):
        return None
    if loss.ndim or math.isnan(loss):  # A bad label makes its loss NaN.
        check_labels("target", target, input.shape[1], attrs["ignore_index"])
    return loss


def count_classes(input: Any, target: Any, weight: Any, *, soft: bool = False) -> int:
    """It checks the shapes of these arrays, or of PyTorch's tensors.

    A `soft` target has a probability for each class, and the shape of `input`.
    """
    shape = tuple(input.shape)
    if not shape:
        raise ShapeError("input must have an axis of classes: input is ()")
    axis = int(len(shape) > 1)
    if not soft and target.shape != shape[:axis] + shape[axis + 1 :]:
        raise ShapeError(
            f"target must hold class indices, in the shape of input without its classes: "
            f"target is {tuple(target.shape)}, input is {shape}"
        )
    classes: int = shape[axis]
    if weight is not None and weight.shape != (classes,):
        raise ShapeError(
            f"weight must have an element for each class: "
            f"weight is {tuple(weight.shape)}, input is {shape}"
        )
    return classes


class Classification:
    """Scores with their classes on axis 1, and a label for each of their positions."""

    def __init__(
        self, input: Any, target: Any, weight: Any, ignore_index: Any, reduction: Any
    ) -> None:
        self.input = floats("input", input)
        self.target = integers("target", target)
        self.weight = None if weight is None else floats("weight", weight)
        self.reduction: str = REDUCTION.check(reduction)
        self.ignore_index: int = IGNORE_INDEX.check(ignore_index)

        if self.input.ndim == 1 and self.target.shape == (1,):
            self.target = self.target.reshape(())
        self.classes = count_classes(self.input, self.target, self.weight)

    @property
    def loss_shape(self) -> Shape:
        return self.target.shape if self.reduction == "none" else ()

    def check_target(self) -> None:
        check_labels("target", self.target, self.classes, self.ignore_index)

    @cached
    def kept(self) -> Array:
        return np.asarray(self.target != self.ignore_index)

    @cached
    def weights(self) -> Array:
        """Each position's, as bool or float64."""
        if self.weight is None:
            return self.kept
        self.check_target()
        weights = np.zeros(self.target.shape)
        weights[self.kept] = self.weight[self.target[self.kept]]
        return weights

    @property
    def total_weight(self) -> float:
        return float(np.count_nonzero(self.kept) if self.weight is None else self.weights.sum())
