from ascops import Attr, Input, KernelSource, Operator, Output, drivers


def axis(size, kernel, stride):
    pad = kernel // 2
    outputs = (size + 2 * pad - kernel) // stride + 1
    return drivers.WindowAxis(size, kernel, stride, 1, pad, pad, outputs)


class Pool(Operator):
    """The largest pixel in each square window, or their sum. Half a window is padding."""

    inputs = (Input("x", ["float32"]),)
    outputs = (Output("y"),)
    attrs = (Attr("kernel", int), Attr("stride", int), Attr("format", str), Attr("adds", bool))

    def infer_shape(self, x, *, kernel, stride, format):
        sizes = zip(format, x, strict=True)
        return (tuple(axis(n, kernel, stride).outputs if a in "HW" else n for a, n in sizes),)

    def infer_dtype(self, x):
        return (x,)

    def tiling(self, x, *, platform, kernel, stride, format, adds):
        n, c, *sides = (x.shape[format.index(each)] for each in "NCHW")
        axes = (axis(size, kernel, stride) for size in sides)
        sliding = drivers.Sliding(n, c, *axes, channels_last=format == "NHWC")
        return drivers.windows(KernelSource(__file__), "pool", (), sliding, platform, adds=adds)
