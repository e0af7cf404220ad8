"""The yardstick: a threaded copy, launched as an operator is."""

from typing import Any

import numpy as np

from ascops import Attr, Input, KernelSource, Operator, Output, Plan, Platform, Shape, TensorDesc
from ascops.tiling import cores_for

KINDS = ("cached", "streamed", "memcpy")

_SOURCE = KernelSource(__file__)


class Copy(Operator):
    """target = source."""

    inputs = (Input("source", ("uint8",)),)
    outputs = (Output("target"),)
    attrs = (Attr("kind", str, choices=KINDS), Attr("threads", int, minimum=1))

    def infer_shape(self, source: Shape) -> tuple[Shape]:
        return (source,)

    def infer_dtype(self, source: np.dtype[Any]) -> tuple[np.dtype[Any]]:
        return (source,)

    def tiling(self, source: TensorDesc, *, platform: Platform, kind: str, threads: int) -> Plan:
        # The C library chooses its method by size, so each thread gives it one piece.
        pieces = threads if kind == "memcpy" else platform.cores
        tiling = {"bytes": source.size, "streamed": kind == "streamed", "library": kind == "memcpy"}
        cores = cores_for(platform, pieces, 2 * source.size)
        return Plan(kind, (_SOURCE.launch("copy_bytes", (), tiling, cores=cores, ub_bytes=0),))
