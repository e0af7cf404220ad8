import numpy as np

from ascops import FLOAT32, Attr, Input, KernelSource, Operator, Output, drivers

DTYPES = ("float32", "bfloat16")


class Medley(Operator):
    """Six streams in, which is more than the 910B could double-buffer one by one."""

    inputs = (
        Input("state", DTYPES, in_place=True),
        *(Input(name, DTYPES, like="state") for name in "ab"),
        Input("c", ["float32"]),
        Input("d", DTYPES, like="state"),
        Input("scalar", DTYPES, like="state", scalar=True),
        Input("e", DTYPES, like="state", optional=True),
    )
    outputs = (Output("state"), Output("maths"), Output("chosen"), Output("total"))
    attrs = (Attr("gain", float, default=0.5),)
    variants = ("empty", "flat")

    def infer_shape(self, state, *_):
        return state, state, state, (1,)

    def infer_dtype(self, state, *_):
        return state, FLOAT32, state, state

    def tiling(self, state, *rest, platform, gain):
        own = {"gain": gain, "has_e": rest[-1] is not None}
        source = KernelSource(__file__)
        return drivers.elementwise(source, "medley", (state.dtype,), state.size, platform, **own)

    def example(self):
        return (*np.ones((5, 3), "f4"), np.ones(1, "f4")), {}


class Places(Operator):
    """Each element's place, up to 256, where its bit is set; else -1."""

    inputs = (Input("mask", ["uint8"]),)
    outputs = (Output("y"),)
    variants = ("empty", "flat")

    def infer_shape(self, mask):
        return ((8 * mask[0],),)

    def infer_dtype(self, mask):
        return (np.dtype("bfloat16"),)

    def tiling(self, mask, *, platform):
        return drivers.elementwise(KernelSource(__file__), "places", (), 8 * mask.size, platform)
