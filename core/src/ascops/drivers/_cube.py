"""The twin of ascops/cube.h."""

from typing import NamedTuple

from ascops._dtypes import DType
from ascops._plan import CubeBytes
from ascops.tiling import round_up


class CubeBuffers(NamedTuple):
    """The elements of each buffer of a `Cube`. `_asdict()` gives the fields of its `CubeTiling`."""

    left_l1: int
    left_l0: int
    right_l1: int
    right_l0: int
    sums: int
    bias: int
    """A multiple of 16; 0 for none."""
    buffers: int

    def needs(self, dtype: DType) -> CubeBytes:
        def of(elements: int, unit: int, itemsize: int = dtype.itemsize) -> int:
            return self.buffers * round_up(elements * itemsize, unit)

        return CubeBytes(
            l1=of(self.left_l1, 32) + of(self.right_l1, 32) + 4 * self.bias,
            l0a=of(self.left_l0, 512),
            l0b=of(self.right_l0, 512),
            l0c=of(self.sums, 1024, 4),
            bias=4 * self.bias,
        )
