"""Finds operators on disk, and says where their parts lie. Nothing here compiles."""

import os
import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ascops import ArgumentError
from ascops_devkit.checker._arguments import as_path
from ascops_devkit.project._text import code_of, is_source

SOCS = {"ascend950": ("ascend950",), "ascend910b": ("ascend910b", "ascend910_93")}
"""For each of our platforms, the names by which a project may ask for its architecture."""

_ADDED = re.compile(r"(?<!define )\bOP_ADD\s*\(\s*(\w+)")
_NOT_HOST = {"op_api", "op_graph", "framework", "tests", "examples"}
_CHECKOUT_MARKS = ("common/inc", "scripts/kernel/binary_config")


@dataclass(frozen=True)
class Project:
    """One operator's files. Several operators may share a folder."""

    name: str
    """The operator's type, as `OP_ADD` gives it."""
    folder: Path
    """It holds op_host and op_kernel."""
    definition: Path

    @property
    def host_folder(self) -> Path:
        return self.folder / "op_host"

    @property
    def kernel_folder(self) -> Path:
        return self.folder / "op_kernel"

    @property
    def checkout(self) -> Path | None:
        """The repository of operators that it lies in, such as ops-math."""
        return next(filter(_is_checkout, self.folder.parents[:4]), None)

    @property
    def case_tables(self) -> tuple[Path, ...]:
        """The tables of its system tests."""
        return tuple(sorted((self.folder / "tests").rglob("*.csv")))


def find_projects(path: str | os.PathLike[str]) -> list[Project]:
    """The operators in a folder and all under it, in the order of their paths."""
    top = as_path("path", path)
    if not top.is_dir():
        raise ArgumentError(f"path must be a folder: there is none at {top}")
    if top.name in ("op_host", "op_kernel"):
        top = top.parent
    projects: list[Project] = []
    for parent, folders, _ in os.walk(top):
        if "op_host" in folders and "op_kernel" in folders:
            projects += _defined_in(Path(parent))
            folders.clear()
        folders[:] = sorted(name for name in folders if not name.startswith("."))
    return projects


def only_project(path: str | os.PathLike[str], name: str | None) -> Project:
    projects = find_projects(path)
    if not projects:
        raise ArgumentError(
            f"path must hold op_kernel, and op_host with an OP_ADD: none is found under {path}"
        )
    chosen = [each for each in projects if name in (None, each.name)]
    if len(chosen) != 1:
        names = reprlib.repr([each.name for each in chosen or projects])
        wanted = "path and name must pick one operator" if name else "name must pick an operator"
        raise ArgumentError(f"{wanted}: name is {reprlib.repr(name)}, and {path} holds {names}")
    return chosen[0]


def host_files(folder: Path) -> list[Path]:
    """The sources under an op_host that may belong to definition, inference or tiling."""
    return [
        each
        for each in sorted(folder.rglob("*"))
        if is_source(each)
        and not each.name.startswith(("aclnn_", "."))
        and _NOT_HOST.isdisjoint(each.relative_to(folder).parts)
    ]


def neighbour(project: Project, name: str, checkouts: tuple[Path, ...]) -> Path | None:
    """The folder of that name, of an operator or a library, that is nearest to the project."""
    above = project.folder.parents
    reach = above.index(project.checkout) if project.checkout else 0
    searches = [(above[up], up) for up in range(reach + 1)]
    roots = [root for root in (project.checkout, *checkouts) if root]
    searches += [(root, depth) for root in roots for depth in range(3)]
    for root, depth in searches:
        for group in sorted(root.glob("*/" * depth)) if depth else [root]:
            if any((group / name / part).is_dir() for part in ("op_kernel", "op_host")):
                return group / name
    return None


def _is_checkout(folder: Path) -> bool:
    return any((folder / mark).is_dir() for mark in _CHECKOUT_MARKS)


def _defined_in(folder: Path) -> Iterator[Project]:
    for file in host_files(folder / "op_host"):
        for name in dict.fromkeys(_ADDED.findall(code_of(file))):
            yield Project(name, folder, file)
