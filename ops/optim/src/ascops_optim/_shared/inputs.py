"""Declarations and example data that the operators share."""

import numpy as np

from ascops import FLOAT32, Array, Attr, DType, Input, Operator, Shape, ShapeError
from ascops.shapes import merge

GRID_VARIANTS = ("empty", "whole_matrices", "split_matrices", "packed_rows")
USE_LOCKING = Attr("use_locking", bool, default=False)
SCHEDULE = Input("schedule", (FLOAT32,), optional=True)


class Update(Operator):
    """An output that is updated in place keeps its dtype, and any other is float32."""

    def infer_dtype(self, *dtypes: DType) -> tuple[DType, ...]:
        given = {each.name: dtype for each, dtype in zip(self.inputs, dtypes, strict=True)}
        return tuple(given.get(each.name, FLOAT32) for each in self.outputs)


def scalar(name: str, *, optional: bool = False) -> Input:
    return Input(name, (FLOAT32,), scalar=True, optional=optional)


def float32(name: str, *, in_place: bool = False, optional: bool = False) -> Input:
    return Input(name, (FLOAT32,), in_place=in_place, optional=optional)


def check_schedule(shape: Shape | None) -> None:
    if shape is not None and merge(shape, (3,)) is None:
        raise ShapeError(f"schedule must be [3]: schedule is {shape}")


def examples(*shapes: Shape) -> list[Array]:
    """Positive values, which suit every kind of state."""
    rng = np.random.default_rng(0)
    return [rng.uniform(0.5, 1.5, shape).astype(np.float32) for shape in shapes]
