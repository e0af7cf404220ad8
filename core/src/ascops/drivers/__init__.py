"""The tilings of the kernel library's drivers. docs/library.md is their manual."""

from ascops.drivers._elementwise import elementwise
from ascops.drivers._rows import RowStrides, row_strides, rows

__all__ = ["RowStrides", "elementwise", "row_strides", "rows"]
