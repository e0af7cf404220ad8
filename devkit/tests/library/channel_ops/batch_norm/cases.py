import math

from ascops.tiling import ceil_div
from ascops_devkit.testing import Case


def draw(d):
    format, dtype = d.choice(("NCHW", "NHWC", "NC1HWC0")), d.choice(("f4", "f2"))
    channels = d.size(d.choice((5, 300, d.budget)), least=0)
    batch, *spatial = d.shape(d.size(max(3, d.budget // max(channels, 1)), least=0), 3)
    c0 = d.choice((16, 5, 1, 200))
    shape = {
        "NCHW": (batch, channels, *spatial),
        "NHWC": (batch, *spatial, channels),
        "NC1HWC0": (batch, ceil_div(channels, c0), *spatial, c0),
    }[format]
    # The running mean outweighs the rest of y, so no result cancels.
    weight = d.floats(channels, dtype, 0.5, 1)
    running_mean = d.floats(channels, "f4", 30, 40, special=(math.inf, math.nan))
    return Case(d.floats(shape, dtype, 1, 3), weight, running_mean, format=format)
