from ascops import KernelSource, Plan, Platform, TensorDesc, TilingError
from ascops.tiling import require_simt, tile_bytes
from ascops_random._stream.rules import split

_SOURCE = KernelSource(__file__)


def plan(y: TensorDesc, mean: TensorDesc, stdev: TensorDesc, platform: Platform) -> Plan:
    require_simt(platform)
    for name, operand in (("mean", mean), ("stdev", stdev)):
        if operand.size not in (1, y.size):
            raise TilingError(
                f"{name} must hold one element or as many as y, since it is not broadcast: "
                f"{name} {operand.shape} holds {operand.size}, y {y.shape} holds {y.size}"
            )
    if y.size == 0:
        return Plan("empty")

    def operand_bytes(tile: int) -> int:
        rounding = 0 if y.dtype.itemsize == 4 else 2 * tile
        return rounding + sum(
            tile_bytes(each.dtype, tile if each.size > 1 else 1, platform.buffers)
            for each in (mean, stdev)
        )

    cut = split(y, platform, operand_bytes)
    launch = _SOURCE.launch(
        "stateless_random_normal_v3",
        (y.dtype, mean.dtype),
        {**cut.tiling, "mean_is_tensor": mean.size > 1, "stdev_is_tensor": stdev.size > 1},
        cores=cut.cores,
        ub_bytes=cut.ub_bytes,
        threads=cut.threads,
    )
    return Plan("flat", (launch,))
