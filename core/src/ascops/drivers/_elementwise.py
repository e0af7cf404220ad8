"""The tiling of ascops/elementwise.h."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ascops._plan import Launch, Plan
from ascops._platforms import Platform
from ascops._source import KernelSource, driver_constant
from ascops._tensors import TensorList
from ascops.drivers._arrays import Arrays, Types, arrays_of, room_bytes
from ascops.drivers._merge import merge
from ascops.tiling import REPEAT, round_up, split_flat, totals_bytes

_VALUES = driver_constant("kMapValues")


def elementwise(
    source: KernelSource,
    entry: str,
    types: Types,
    elements: int | TensorList,
    platform: Platform,
    *,
    threads: int = 0,
    traffic: int = 0,
    period: int = 0,
    absent: Collection[str] = (),
    **own: Any,
) -> Plan:
    """The plan, "empty" or "flat", for an entry that calls `Map` on arrays of that many elements.

    For one that calls `MapLists`, `elements` is its first list.

    `own` are the fields that its tiling struct has beside the driver's. A formula that runs SIMT
    gives its `threads`, which is such a field too, and the bytes of `traffic` that they cause.
    `period` is that of the `RepeatedIn` arrays. Those named as `absent` count as no traffic.
    """
    streams = not isinstance(elements, TensorList)  # A list's members may each fit the cache.
    if isinstance(elements, TensorList):
        elements = sum(round_up(member.size, REPEAT) for member in elements)
    if threads:
        # Threads take a while to find their place, which a CPU's small tiles would not repay.
        most = min(4 * platform.tile_elements, 1024) if platform.is_host else platform.tile_elements
        room = min(platform.ub_bytes, platform.simt_ub_bytes)
        platform = replace(platform, ub_bytes=room, tile_elements=most)
        own["threads"] = threads
    arrays = arrays_of(source, entry, types)
    present = Arrays(array for array in arrays if array.name not in absent)
    sums = arrays.of("Sum")
    slots = _VALUES + arrays.narrow("In", "RepeatedIn", "BitsIn", "Out", "InOut") + len(sums)

    def ub_bytes(tile: int) -> int:
        queues_and_values = room_bytes(platform.buffers * _moved(arrays) + 4 * slots, tile)
        return queues_and_values + len(sums) * totals_bytes(tile)

    def launch(cores: int, ub_bytes: int, tile: int, parts: int = 0) -> Launch:
        tiling = {
            "elements": elements,
            "period": period or elements,
            "tile": tile,
            "buffers": platform.buffers,
            "parts": parts,
            "stream": streams and elements * present.bytes_of("Out") >= platform.stream_bytes,
        }
        return source.launch(
            entry, types, tiling | own, cores=cores, ub_bytes=ub_bytes, threads=threads
        )

    variant = "flat" if elements else "empty"
    if not (elements or sums):
        return Plan(variant)
    traffic += elements * _moved(present)
    cores, tile = split_flat(platform, max(elements, 1), traffic, ub_bytes, steps=not threads)
    first = launch(cores, ub_bytes(tile), tile)
    if not sums or (cores == 1 and not arrays.narrow("Sum")):
        return Plan(variant, (first,))
    total = merge(platform, cores, 1, sums)
    last = launch(total.cores, total.ub_bytes, total.tile, parts=cores)
    launches = (first, last) if present.of("Sum") else (first,)
    return Plan(variant, launches, workspace_bytes=4 * cores * len(sums))


def _moved(arrays: Arrays) -> int:
    """The bytes that are copied for each element. A bit counts as one."""
    read = arrays.bytes_of("In", "RepeatedIn", "BitsIn", "InOut")
    return read + arrays.bytes_of("Out", "InOut")
