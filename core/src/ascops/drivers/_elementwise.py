"""The tiling of ascops/elementwise.h."""

from typing import Any

from ascops._plan import Launch, Plan
from ascops._platforms import Platform
from ascops._source import KernelSource, driver_constant
from ascops.drivers._arrays import Types, arrays_of, room_bytes
from ascops.drivers._merge import merge
from ascops.tiling import split_flat, totals_bytes

_VALUES = driver_constant("kMapValues")


def elementwise(
    source: KernelSource, entry: str, types: Types, elements: int, platform: Platform, **own: Any
) -> Plan:
    """The plan, "empty" or "flat", for an entry that calls `Map` on arrays of that many elements.

    `own` are the fields that its tiling struct has beside the driver's.
    """
    arrays = arrays_of(source, entry, types)
    moved = arrays.bytes_of("In", "InOut") + arrays.bytes_of("Out", "InOut")
    sums = arrays.of("Sum")
    slots = _VALUES + arrays.narrow("In", "Out", "InOut") + len(sums)

    def ub_bytes(tile: int) -> int:
        queues_and_values = room_bytes(platform.buffers * moved + 4 * slots, tile)
        return queues_and_values + len(sums) * totals_bytes(tile)

    def launch(cores: int, ub_bytes: int, tile: int, parts: int = 0) -> Launch:
        tiling = {
            "elements": elements,
            "tile": tile,
            "buffers": platform.buffers,
            "parts": parts,
            "stream": elements * arrays.bytes_of("Out") >= platform.stream_bytes,
        }
        return source.launch(entry, types, tiling | own, cores=cores, ub_bytes=ub_bytes)

    variant = "flat" if elements else "empty"
    if not (elements or sums):
        return Plan(variant)
    cores, tile = split_flat(platform, max(elements, 1), elements * moved, ub_bytes, steps=True)
    launches = [launch(cores, ub_bytes(tile), tile)]
    if sums:
        total = merge(platform, cores, 1, sums)
        launches.append(launch(total.cores, total.ub_bytes, total.tile, parts=cores))
    return Plan(variant, tuple(launches), workspace_bytes=4 * cores * len(sums))
