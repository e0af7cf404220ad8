from collections.abc import Sequence

from ascops import Array

# Its action, its library, and return addresses as offsets into that. Each launch has two libraries.
_Site = tuple[str, int, list[int]]
# A site, a verb, the core, the pipe and the thread; "" or -1 where there is none.
_Party = tuple[_Site, str, int, str, int]
# Kind, message, fix, parties, buffer, its InitBuffer, first byte, end byte, count, and whether
# it is a warning.
_Finding = tuple[str, str, str, list[_Party], str, _Site, int, int, int, bool]
# A core's Work structs; for each buffer: offset, bytes, queue, TPosition or -1, site and memory;
# and for each signal that ends a wait: the wait, the signal's core and the signal.
_Block = tuple[bytes, list[tuple[int, int, int, int, int, int]], list[tuple[int, int, int]]]
# The room that is left, each launch's blocks, and every site.
_Timeline = tuple[int, list[list[_Block]], list[_Site]]

def load(path: bytes, symbol: str, /) -> tuple[object, list[tuple[int, bool, int]]]:
    """The library, and for each parameter of that entry: type, whether a pointer, and bytes."""

def pipes() -> list[str]:
    """Their names, in the order of pipe_t."""

def run(
    # Name, arch, cores, ub_bytes, simt_ub_bytes, max_threads, cube_cores, and its CubeBytes.
    platform: tuple[str, *tuple[int, ...]],
    # Name, role, bytes, data, gaps, the members of a list, address and state.
    arrays: Sequence[
        tuple[str, int, int, Array | None, Array | None, Sequence[int], int, Array | None]
    ],
    # The libraries of vector and cube cores, arguments (an array's index or a value), blocks, mix,
    # the bytes declared of each memory, tiling key, auto-sync, and whether cores can signal.
    launches: Sequence[
        tuple[
            tuple[object, object],
            Sequence[int | bytes],
            int,
            tuple[int, int],
            tuple[int, ...],
            int,
            bool,
            bool,
        ]
    ],
    # Whether each array has an allocation's padding.
    padded: bool,
    # Whether a warning, too, keeps the arrays from being written.
    strict: bool,
    # The most work to record, past which it raises BufferError; -1 records none.
    room: int,
    /,
) -> tuple[list[_Finding], _Timeline | None, bool]:
    """The findings, the timeline, and whether every launch ran to its end."""
