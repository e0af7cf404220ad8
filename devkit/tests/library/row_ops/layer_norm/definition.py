import numpy as np

from ascops import Input, KernelSource, Operator, Output, drivers

DTYPES = ("float32", "float16")


class LayerNorm(Operator):
    """A layer norm, each row's largest x * gamma, and each column's sum of centred squares.

    A row whose `slow` is not 0 takes the rare store.
    """

    inputs = (
        Input("x", DTYPES),
        Input("gamma", DTYPES, like="x"),
        Input("beta", ["float32"]),
        Input("slow", DTYPES, like="x"),
    )
    outputs = (Output("y", may_be="x"), Output("top"), Output("squares"))
    variants = ("empty", "short_rows", "whole_rows", "split_rows")
    reductions = 3

    def infer_shape(self, x, gamma, beta, slow):
        return x, slow, gamma

    def infer_dtype(self, x, gamma, beta, slow):
        return x, x, x

    def tiling(self, x, gamma, beta, slow, *, platform):
        source, shape = KernelSource(__file__), (slow.size, gamma.size)
        return drivers.rows(
            source, "layer_norm", (x.dtype,), shape, platform, reductions=self.reductions
        )

    def example(self):
        return (np.ones((2, 3), "f4"), *np.ones((2, 3), "f4"), np.zeros(2, "f4")), {}
