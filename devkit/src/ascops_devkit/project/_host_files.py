"""Which host sources make an operator on one chip, and where their includes are looked up."""

import re
from dataclasses import dataclass
from pathlib import Path

from ascops_devkit.project._layout import SOCS, Project, host_files, neighbour
from ascops_devkit.project._rules import rules_for
from ascops_devkit.project._text import code_of, includes_of, is_source

_ARCH_FOLDERS = {"ascend950": ("arch35",), "ascend910b": ("arch22", "arch32", "ascend910b")}
_ARCH_FOLDER = re.compile(r"arch\d+|ascend\w+")
_ALWAYS_BUILT = re.compile(r"_def|_infershape|_tiling")
_IN_A_CHECKOUT = (
    *("", "common/inc", "common/inc/op_host", "common/inc/op_api"),
    *("include", "include/op_common", "include/op_common/op_host", "pkg_inc", "pkg_inc/op_common"),
)


@dataclass(frozen=True)
class HostFiles:
    sources: tuple[Path, ...]
    spares: tuple[Path, ...]
    """To be compiled only if they define what the others lack."""
    include_dirs: tuple[Path, ...]


def host_files_for(project: Project, chip: str, given: tuple[Path, ...]) -> HostFiles:
    folders = _include_dirs(project, given)
    sources = _own(project, chip)
    spares = _for_chip(project.host_folder, _ARCH_FOLDERS[chip])
    for folder in _needed(project, sources, folders, given):
        spares += _for_chip(folder / "op_host", _ARCH_FOLDERS[chip])
    for checkout in filter(None, (project.checkout, *given)):
        # Logging is ours, since it is how a refusal's text is caught.
        shared = [checkout / "src/op_common", checkout / "common/src"]
        spares += [f for each in shared for f in host_files(each) if f.parent.name != "log"]
    spares = [each for each in dict.fromkeys(spares) if each not in sources]
    return HostFiles(tuple(sources), tuple(spares), folders)


def _include_dirs(project: Project, given: tuple[Path, ...]) -> tuple[Path, ...]:
    checkouts = filter(None, (*given, project.checkout))
    folders = [project.host_folder, *(c / within for c in checkouts for within in _IN_A_CHECKOUT)]
    folders += [project.folder.parent] if project.checkout else []
    folders += [project.kernel_folder]
    return tuple(each for each in dict.fromkeys(folders) if each.is_dir())


def _own(project: Project, chip: str) -> list[Path]:
    files = host_files(project.host_folder)
    if "_def" in project.definition.stem:
        arch = _arch_folder(project, chip)
        built = [each for each in files if _is_built(each.relative_to(project.host_folder), arch)]
    else:  # The folder may hold other operators, which need not build for this one to run.
        registers = re.compile(rf"\b(?:IMPL_OP|REGISTER_)\w*\s*\(\s*\"?{project.name}(?:_\d+)?\b")
        built = [each for each in files if registers.search(code_of(each))]
    return list(dict.fromkeys([project.definition, *built]))


def _is_built(file: Path, arch: str | None) -> bool:
    *folders, name = file.parts
    if folders[:1] == ["op_tiling"]:
        return all(each == arch for each in folders if _ARCH_FOLDER.fullmatch(each))
    if folders:
        return folders == [arch] and "_tiling" in name
    return bool(_ALWAYS_BUILT.search(name))


def _arch_folder(project: Project, chip: str) -> str | None:
    for soc in SOCS[chip]:
        if (named := rules_for(project, soc).tiling_folder) is not None:
            return named
    present = {each.parent.name for each in host_files(project.host_folder)}
    return next((name for name in _ARCH_FOLDERS[chip] if name in present), None)


def _for_chip(folder: Path, archs: tuple[str, ...]) -> list[Path]:
    return [
        each
        for each in host_files(folder)
        if each.parent.name in archs or not _ARCH_FOLDER.fullmatch(each.parent.name)
    ]


def _needed(
    project: Project, sources: list[Path], include_dirs: tuple[Path, ...], given: tuple[Path, ...]
) -> list[Path]:
    """The folders of the operators that it depends on, or whose host headers it includes."""
    folders: dict[Path, None] = {}
    seen, unread = set(sources), list(sources)
    while unread:
        file = unread.pop()
        for include in includes_of(file):
            found = (f / include for f in (file.parent, *include_dirs) if (f / include).is_file())
            if not (header := next(found, None)) or (header := header.resolve()) in seen:
                continue
            # A header's source may include more.
            new = {header, *filter(is_source, [header.with_suffix(".cpp")])} - seen
            seen |= new
            unread += sorted(new)
            folders |= {each.parent: None for each in header.parents if each.name == "op_host"}
    names = rules_for(project, "").dependencies
    folders |= {each: None for name in names if (each := neighbour(project, name, given))}
    return [each for each in folders if each != project.folder]
