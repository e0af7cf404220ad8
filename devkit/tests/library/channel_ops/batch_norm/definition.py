import numpy as np

from ascops import Attr, Input, KernelSource, Operator, Output, drivers

DTYPES = ("float32", "float16")


class BatchNorm(Operator):
    """Batch norm in training. Its offset is the new running mean, so every core must read that."""

    inputs = (
        Input("x", DTYPES),
        Input("weight", DTYPES, like="x"),
        Input("running_mean", ["float32"], in_place=True),
    )
    outputs = (Output("running_mean"), Output("y", may_be="x"), Output("mean"), Output("variance"))
    attrs = (Attr("format", str, default="NCHW"), Attr("epsilon", float, default=0.1))
    variants = ("empty", "channels_first", "channels_last", "split_channels")

    def infer_shape(self, x, weight, running_mean):
        return weight, x, weight, weight

    def infer_dtype(self, x, weight, running_mean):
        return running_mean, x, running_mean, x

    def tiling(self, x, weight, running_mean, *, platform, format, epsilon):
        source = KernelSource(__file__)
        layout = drivers.channel_layout(x.shape, format, weight.size)
        return drivers.channels(
            source, "batch_norm", (x.dtype,), layout, platform, reductions=2, epsilon=epsilon
        )

    def example(self):
        return (np.ones((2, 3, 4, 5), "f4"), np.ones(3, "f4"), np.ones(3, "f4")), {}
