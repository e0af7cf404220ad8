"""Where a kernel's includes are looked up.

The vendor's build copies each op_kernel to <root>/<the operator's folder>, so `../other/x.h` is
a neighbour's file. Here the root holds links, and empty folders stand in for the kernel's own.
"""

import contextlib
import hashlib
import os
import re
from pathlib import Path

from ascops_devkit._compile_cache import cache_folder, keeping
from ascops_devkit.project._layout import Project, neighbour
from ascops_devkit.project._text import code_under, includes_of

_OUTSIDE = re.compile(r"(?:\./)?((?:\.\./)+)(\w+)/")
_LIBRARIES = {"atvoss": "pkg_inc/op_common", "op_kernel": "include/op_common"}
"""The folders of opbase that the vendor's build puts in <root>/common, and where each lies."""


def kernel_include_dirs(project: Project, given: tuple[Path, ...]) -> tuple[Path, ...]:
    libraries = {
        name: folder
        for checkout in reversed(given)
        for name, within in _LIBRARIES.items()
        if (folder := checkout / within / name).is_dir()
    }
    links, depth = _links(project, given, libraries)
    folders = [project.kernel_folder, *given, *(each.parent for each in libraries.values())]
    if links:
        root = _tree(links, depth)
        folders += [root.joinpath(*"_" * level) for level in range(1, depth + 1)]
    return tuple(folders)


def _links(
    project: Project, given: tuple[Path, ...], libraries: dict[str, Path]
) -> tuple[dict[str, Path], int]:
    """What the root must hold, and the most levels that an include climbs to reach it."""
    links: dict[str, Path] = {}
    depth, seen, unread = 0, set(), [project.kernel_folder]
    while unread:
        for file in code_under(unread.pop()):
            for include in includes_of(file):
                found = _OUTSIDE.match(include)
                if not found or (file.parent / include).is_file():
                    continue
                depth, name = max(depth, found[1].count("/")), found[2]
                if name == "common":
                    links |= {f"common/{each}": path for each, path in libraries.items()}
                elif name not in seen and (folder := _kernels_of(name, project, given)):
                    links[name] = folder
                    unread.append(folder)
                seen.add(name)
    return links, depth


def _kernels_of(name: str, project: Project, given: tuple[Path, ...]) -> Path | None:
    if name == "inc":
        folders = [root / "common/inc" for root in (project.checkout, *given) if root]
    else:
        folders = [each for each in [neighbour(project, name, given)] if each]
    return next((f / "op_kernel" for f in folders if (f / "op_kernel").is_dir()), None)


def _tree(links: dict[str, Path], depth: int) -> Path:
    """Its name follows from its links, so processes that make it at once make the same."""
    digest = hashlib.sha256(os.fsencode(repr(sorted(links.items())))).hexdigest()
    root = cache_folder() / "trees" / digest[:32]
    with keeping("links to a kernel's neighbours", root.parent):
        root.joinpath(*"_" * depth).mkdir(parents=True, exist_ok=True)
        for name, target in links.items():
            (root / name).parent.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                (root / name).symlink_to(target)
    return root
