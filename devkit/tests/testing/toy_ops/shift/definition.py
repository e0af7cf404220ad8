import ascops
from ascops import FLOATS, Attr, Input, Output
from ascops.tiling import require_simt


class Shift(ascops.Operator):
    """y = scale * x - bias, and total += sum(count)."""

    inputs = (
        Input("total", ("int64",), in_place=True),
        Input("x", FLOATS),
        Input("bias", ("float32",), optional=True),
        Input("count", ("int32", "uint8"), value_dependent=True),
    )
    outputs = (Output("total"), Output("y", may_be="x"))
    attrs = (Attr("scale", float, default=1.0), Attr("format", str, default="ND"))
    variants = ("empty", "whole", "split")

    def infer_shape(self, total, x, bias, count):
        return total, x

    def infer_dtype(self, total, x, bias, count):
        return total, x

    def reads_strided(self, total, x, bias, count):
        return ("x",)

    def check_values(self, total, x, bias, count):
        if (count < 0).any():
            raise ascops.ArgumentError("count must not be negative")

    def tiling(self, total, x, bias, count, *, platform):
        require_simt(platform)
        if x.size == 0:
            return ascops.Plan("empty")
        return ascops.Plan("whole" if x.nbytes <= platform.ub_bytes else "split")
