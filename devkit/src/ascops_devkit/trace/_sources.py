"""The lines of a kernel behind its work and its buffers."""

import shutil
from pathlib import Path

from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker._lines import lines_of
from ascops_devkit.checker._recording import Recorded


def source_lines(launch: Recorded) -> dict[int, str]:
    """For each site, its line. A line in our shared helpers gives way to the kernel's call."""
    return _lines(launch, 0) | _lines(launch, 1)


def _lines(launch: Recorded, side: int) -> dict[int, str]:
    library = 2 * launch.index + side
    stacks = {i: site[2] for i, site in enumerate(launch.sites) if site[1] == library}
    addresses = {address for stack in stacks.values() for address in stack}
    if not addresses or not shutil.which("addr2line"):
        return {}
    known, found = lines_of(launch.libraries[side], addresses), {}
    for site, stack in stacks.items():
        lines = (line for address in stack for line in known[address])
        if line := next((x for x in lines if not Path(x.file).is_relative_to(INCLUDE)), None):
            found[site] = f"{Path(line.file).name}:{line.number}: {line.text}"
    return found
