from collections.abc import Sequence

from ascops import Array

# Its action, its launch's index, and return addresses as offsets into that launch's library.
_Site = tuple[str, int, list[int]]
# A site, a verb, the core, the pipe and the thread; "" or -1 where there is none.
_Party = tuple[_Site, str, int, str, int]
# Kind, message, fix, parties, buffer, its InitBuffer, first byte, end byte, count, and whether
# it is a warning.
_Finding = tuple[str, str, str, list[_Party], str, _Site, int, int, int, bool]
# Its Work structs, and for each UB buffer: offset, bytes, queue, TPosition or -1, and site index.
_Block = tuple[bytes, list[tuple[int, int, int, int, int]]]
# The room that is left, each launch's blocks, and every site.
_Timeline = tuple[int, list[list[_Block]], list[_Site]]

def load(path: bytes, symbol: str, /) -> tuple[object, list[tuple[int, bool, int]]]:
    """The library, and for each parameter of that entry: type, whether a pointer, and bytes."""

def pipes() -> list[str]:
    """Their names, in the order of pipe_t."""

def run(
    # Name, arch, cores, ub_bytes, simt_ub_bytes, max_threads.
    platform: tuple[str, int, int, int, int, int],
    # Name, role, bytes, data, gaps, the members of a list, address and state.
    arrays: Sequence[
        tuple[str, int, int, Array | None, Array | None, Sequence[int], int, Array | None]
    ],
    # Library, arguments (an array's index or a value), cores, declared UB, tiling key, auto-sync,
    # and whether the entry is marked __vector__.
    launches: Sequence[tuple[object, Sequence[int | bytes], int, int, int, bool, bool]],
    # Whether each array has an allocation's padding.
    padded: bool,
    # Whether a warning, too, keeps the arrays from being written.
    strict: bool,
    # The most work to record, past which it raises BufferError; -1 records none.
    room: int,
    /,
) -> tuple[list[_Finding], _Timeline | None, bool]:
    """The findings, the timeline, and whether every launch ran to its end."""
