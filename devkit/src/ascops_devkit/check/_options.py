"""The options by which a command names a project, and says how to build it."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from ascops import ArgumentError
from ascops_devkit.project import Project, find_projects


def add_build_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("building a project")
    group.add_argument(
        "-I",
        action="append",
        default=[],
        dest="include_dirs",
        metavar="FOLDER",
        help="a folder of headers, or a checkout such as opbase",
    )
    group.add_argument(
        "-D", action="append", default=[], dest="defines", metavar="NAME[=VALUE]", help="a macro"
    )
    group.add_argument("--name", metavar="OPERATOR", help="only this one of its operators")


def include_dirs(args: argparse.Namespace) -> list[Path]:
    folders = [Path(folder).expanduser() for folder in args.include_dirs]
    for folder in folders:
        if not folder.is_dir():
            raise ArgumentError(f"-I must name a folder: there is none at {folder}")
    return folders


def defines(args: argparse.Namespace) -> dict[str, str]:
    macros = {}
    for macro in args.defines:
        if not (found := re.fullmatch(r"([A-Za-z_]\w*)(?:=(.*))?", macro)):
            raise ArgumentError(f"-D must be NAME or NAME=VALUE: it is {macro}")
        macros[found[1]] = "1" if found[2] is None else found[2]
    return macros


def projects_in(path: str) -> list[Project]:
    if not Path(path).is_dir():
        raise ArgumentError(f"PATH must be a folder or a file: there is none at {path}")
    if not (projects := find_projects(path)):
        raise ArgumentError(
            f"there is no operator under {path}: one needs op_kernel/, and beside it op_host/ "
            f"with an OP_ADD, in a file that is not UTF-16; for a program, name its file"
        )
    return projects


def named(projects: Sequence[Project], name: str | None) -> list[Project]:
    """In any letter case, with or without underscores. Without a name, all."""

    def plain(text: str) -> str:
        return text.replace("_", "").lower()

    if not (chosen := [p for p in projects if name is None or plain(p.name) == plain(name)]):
        known = ", ".join(each.name for each in projects)
        raise ArgumentError(f"--name must be one of {known}: it is {name}")
    return chosen


def path_of(project: Project, typed: str) -> str:
    """Its folder, by way of the path that the user typed."""
    top = Path(typed).resolve()
    inside = project.folder.is_relative_to(top)
    return as_word(Path(typed) / project.folder.relative_to(top) if inside else project.folder)


def as_word(path: Path) -> str:
    """So that a command does not take it for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
