import numpy as np

from ascops import Attr, Input, KernelSource, Operator, Output, Plan
from ascops.shapes import same_members

SOURCE = KernelSource(__file__)


class Accumulate(Operator):
    """totals += xs + biases, and ys = 2 * xs."""

    inputs = (
        Input("totals", ["float32"], is_list=True, in_place=True),
        Input("xs", ["float32", "float16"], is_list=True, like="totals"),
        Input("biases", ["float32"], is_list=True, optional=True),
    )
    outputs = (Output("totals"), Output("ys", is_list=True, optional=True, may_be="xs"))
    attrs = (Attr("doubled", bool, default=True), Attr("overrun", int, default=0))

    def infer_shape(self, totals, xs, biases, *, doubled):
        shapes = same_members(totals=totals, xs=xs, biases=biases)
        return shapes, shapes if doubled else None

    def infer_dtype(self, totals, xs, biases):
        return totals, xs

    def tiling(self, totals, xs, biases, *, platform, overrun):
        tiling = {"tile": 64, "overrun": overrun}
        cores = min(platform.cores, 1 + totals.size // 256)
        return Plan("flat", (SOURCE.launch("accumulate", (), tiling, cores=cores, ub_bytes=512),))

    def example(self):
        return tuple([np.ones(3, "f4"), np.ones((2, 2), "f4")] for _ in range(2)), {}
