from ascops import KernelSource
from ascops_norm.rms_norm.tiling import Tiler


class SumTiler(Tiler):
    source = KernelSource(__file__)
    prefix = "add_rms_norm"
    reads = 2
    writes = 2
