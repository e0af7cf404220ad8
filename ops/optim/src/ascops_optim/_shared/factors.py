"""What CAME's parts 2 and 4 share: moving averages r and c that stand for a matrix."""

from dataclasses import dataclass

from ascops import (
    ArgumentError,
    DType,
    Input,
    KernelSource,
    Launch,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import merge, with_rank
from ascops.tiling import (
    REPEAT,
    ceil_div,
    cores_for,
    float_bytes,
    largest_fit,
    round_up,
    step_tile,
    tile_bytes,
)
from ascops_optim._shared.grid import matrices
from ascops_optim._shared.launches import SCALAR_BYTES, pattern_bytes, total_bytes

GLOBAL_SHAPE = Input("global_shape", ("int64",), optional=True, value_dependent=True)

_LEAST_STACK = 4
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


@dataclass(frozen=True)
class Averages:
    """The r and c of a batch of matrices."""

    shape: Shape
    dtype: DType
    global_shape: TensorDesc | None = None
    has_sum_r: bool = False
    published: bool = False
    """Whether beta is given as 1 - beta."""

    @property
    def offsets(self) -> tuple[int, int, int]:
        """Where in the workspace the rows' factors start, the columns', and what follows them."""
        batches, rows, cols = matrices(self.shape)
        return 0, batches * rows, batches * (rows + cols)

    def launches(self, platform: Platform, **tensors: str) -> tuple[Launch, ...]:
        """None for a matrix with no elements, which has no means. A shard of none has them."""
        batches, rows, cols = matrices(self.shape)
        full_rows, full_cols = full_size(self.shape, self.global_shape)
        if full_rows < rows or full_cols < cols:
            raise ArgumentError(
                f"global_shape must be at least the shape of its shard: "
                f"global_shape is {(full_rows, full_cols)}, the shard is {self.shape}"
            )
        if 0 in (batches, full_rows, full_cols, rows + cols):
            return ()

        def stack(tile: int) -> int:
            """The matrices whose r fit in a tile, if they are enough to be worth a vector call."""
            fitting = min(tile // max(rows, 1), ceil_div(batches, cores))
            return fitting if fitting >= _LEAST_STACK else 1

        def ub_bytes(tile: int) -> int:
            held = stack(tile)
            tiles = 5 * tile_bytes(self.dtype, tile, 1) + 4 * float_bytes(tile)
            sums = float_bytes(held, 1)
            scratch = 2 * tile * self.dtype.itemsize + float_bytes(tile, held) + SCALAR_BYTES
            patterns = pattern_bytes(held, held * rows) if held > 1 else 0
            return tiles + sums + scratch + patterns + total_bytes(min(tile, rows + 1))

        items = max(batches, ceil_div(batches * cols, REPEAT))
        cores = cores_for(platform, items, 16 * batches * (rows + cols))
        most = min(platform.tile_elements, round_up(batches * max(rows, cols), REPEAT))
        tile = largest_fit(platform.ub_bytes, ub_bytes, most, REPEAT)
        tiling = {
            "batches": batches,
            "rows": rows,
            "cols": cols,
            "tile": tile,
            "step": min(tile, step_tile(platform)),
            "stack": stack(tile),
            "inverse_rows": 1 / full_rows,
            "inverse_cols": 1 / full_cols,
            "has_sum_r": self.has_sum_r,
            "published": self.published,
        }
        launch = _SOURCE.launch(
            "came_factors", (self.dtype,), tiling, cores=cores, ub_bytes=ub_bytes(tile)
        )
        return (launch.bind(**tensors),)
