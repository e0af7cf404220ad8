"""The arguments that `nll_loss` and `cross_entropy` share."""

import functools
from typing import Any

import numpy as np

from ascops import Array, Shape, ShapeError
from ascops_loss._arguments import floats, integers
from ascops_loss._shared.labels import check_labels
from ascops_loss._shared.nll import ATTRS


class Classification:
    """Scores with their classes on axis 1, and a label for each of their positions."""

    def __init__(
        self, input: Any, target: Any, weight: Any, ignore_index: Any, reduction: Any
    ) -> None:
        self.input = floats("input", input)
        self.target = integers("target", target)
        self.weight = None if weight is None else floats("weight", weight)
        self.reduction: str = ATTRS[0].check(reduction)
        self.ignore_index: int = ATTRS[1].check(ignore_index)

        shape = self.input.shape
        if not shape:
            raise ShapeError("input must have an axis of classes: input is ()")
        self.axis = int(len(shape) > 1)
        self.classes = shape[self.axis]
        if len(shape) == 1 and self.target.shape == (1,):
            self.target = self.target.reshape(())
        if self.target.shape != shape[: self.axis] + shape[self.axis + 1 :]:
            raise ShapeError(
                f"target must hold class indices, in the shape of input without its classes: "
                f"target is {self.target.shape}, input is {shape}"
            )
        if self.weight is not None and self.weight.shape != (self.classes,):
            raise ShapeError(
                f"weight must have an element for each class: "
                f"weight is {self.weight.shape}, input is {shape}"
            )

    @property
    def loss_shape(self) -> Shape:
        return self.target.shape if self.reduction == "none" else ()

    def check_target(self) -> None:
        check_labels("target", self.target, self.classes, self.ignore_index)

    @functools.cached_property
    def kept(self) -> Array:
        return np.asarray(self.target != self.ignore_index)

    @functools.cached_property
    def weights(self) -> Array:
        """Each position's, in float64. The target must have been checked."""
        weights = self.kept.astype(np.float64)
        if self.weight is not None:
            weights[self.kept] = self.weight[self.target[self.kept]]
        return weights
