"""From return addresses in a compiled kernel to lines of its source."""

import itertools
import os
import re
import subprocess
from collections.abc import Collection
from pathlib import Path

from ascops import KernelError
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker._findings import Line

_PLACE = re.compile(r"(/.*):([1-9]\d*)(?: \(discriminator \d+\))?")


def lines_of(library: Path, addresses: Collection[int]) -> dict[int, list[Line]]:
    """For each address, its line and those of the calls that it was inlined into."""
    # A return address belongs to what follows the call.
    calls = "".join(f"{address - 1:#x}\n" for address in addresses)
    command: list[str | Path] = ["addr2line", "--addresses", "--inlines", "--exe", library]
    try:
        output = subprocess.run(command, input=calls.encode(), capture_output=True, check=True)
    except FileNotFoundError:
        raise KernelError(
            "the checker found faults, and needs addr2line to name their lines: install binutils"
        ) from None
    groups = re.split(r"(?m)^0x[0-9a-f]+\n", os.fsdecode(output.stdout))[1:]
    return {
        address: [line for place in group.splitlines() if (line := _line(place))]
        for address, group in zip(addresses, groups, strict=True)
    }


def is_kernel_code(path: Path) -> bool:
    """Whether the file uses AscendC, rather than implements it."""
    return not path.is_relative_to(INCLUDE) or path.is_relative_to(INCLUDE / "ascops")


def _line(place: str) -> Line | None:
    """None for a line that implements AscendC: the kernel's call of it is the one that matters."""
    found = _PLACE.fullmatch(place)
    if not found:
        return None
    path, number = Path(found[1]).resolve(), int(found[2])
    if not path.is_file() or not is_kernel_code(path):
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = next(itertools.islice(file, number - 1, None), "")
    return Line(str(path), number, text.strip())
