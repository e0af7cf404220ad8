"""What CAME's parts 2 and 4 share: moving averages r and c that stand for a matrix."""

from typing import Any

from ascops import (
    FLOAT32,
    ArgumentError,
    Input,
    KernelSource,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
    drivers,
)
from ascops.shapes import merge, with_rank
from ascops_optim._shared.grid import matrices

GLOBAL_SHAPE = Input("global_shape", ("int64",), optional=True, value_dependent=True)

_SOURCE = KernelSource(__file__)


def check_global_shape(global_shape: TensorDesc | None) -> None:
    if global_shape and merge(global_shape.shape, (2,)) is None:
        raise ShapeError(f"global_shape must hold two sizes: its shape is {global_shape.shape}")


def full_size(shape: Shape, global_shape: TensorDesc | None) -> Shape:
    """(N, M): the size of the matrix of which `shape` may be a shard."""
    return (global_shape and global_shape.values) or shape[-2:]


def with_vectors(name: str, matrix: Shape, rows: dict[str, Shape], cols: dict[str, Shape]) -> Shape:
    """All that is known of a matrix that has these vectors along its rows and its columns."""
    sizes = list(with_rank(name, matrix, 2))
    for axis, (noun, vectors) in enumerate((("row", rows), ("column", cols))):
        for vector, shape in vectors.items():
            if (merged := merge(shape, (sizes[axis],))) is None:
                raise ShapeError(
                    f"{vector} must be a vector with an element for each {noun} of {name}: "
                    f"{vector} is {shape}, {name} is {tuple(sizes)}"
                )
            (sizes[axis],) = merged
    return tuple(sizes)


def factors(
    matrix: TensorDesc,
    global_shape: TensorDesc | None,
    platform: Platform,
    *,
    published: bool = False,
) -> Plan:
    """Updates an r and c of the matrix's dtype, and leaves the factors of factors.h.

    A matrix with no elements has no means, and so no launches. A shard of none has them.
    """
    batches, rows, cols = matrices(matrix.shape)
    n, m = full_size(matrix.shape, global_shape)
    if n < rows or m < cols:
        raise ArgumentError(
            f"global_shape must be at least the shape of its shard: "
            f"global_shape is {(n, m)}, the shard is {matrix.shape}"
        )
    if 0 in (n, m):
        return Plan("empty")
    types, lengths = (matrix.dtype,), (batches * rows, batches * cols)
    each_r = (batches, rows) if rows else (0, 1)
    means: dict[str, Any] = {"inverse_n": 1 / n, "inverse_m": 1 / m, "published": published}
    own: dict[str, Any] = {
        "lengths": lengths,
        "inverse_terms": (1 / m, 1 / n),
        "published": published,
    }
    made = zip(("roots", "row_factors", "col_factors"), (batches, *lengths), strict=True)
    return Plan.chain(
        "factors",
        drivers.rows(_SOURCE, "came_means", types, each_r, platform, reductions=1, **means),
        drivers.elementwise(_SOURCE, "came_averages", types, max(lengths), platform, **own),
        scratch={name: TensorDesc((length,), FLOAT32) for name, length in made},
    )
