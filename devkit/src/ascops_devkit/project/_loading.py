"""Builds a project's host code for each chip that it names."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from ascops import KernelError
from ascops_devkit._errors import HostBuildError
from ascops_devkit.project import host
from ascops_devkit.project._chip import Chip
from ascops_devkit.project._host_files import HostFiles, host_files_for
from ascops_devkit.project._layout import SOCS, Project
from ascops_devkit.project._programs import Programs


def load_chips(
    project: Project, include_dirs: tuple[Path, ...], defines: Mapping[str, str]
) -> tuple[host.Definition, dict[str, Chip | HostBuildError]]:
    """One chip's host code that does not build leaves the other's usable."""
    files = {chip: host_files_for(project, chip, include_dirs) for chip in SOCS}
    first, *others = files.values()
    if any(each.sources != first.sources for each in others):
        # Only the definition can say which of them are needed.
        spares = tuple(dict.fromkeys((*first.sources[1:], *first.spares)))
        first = dataclasses.replace(first, sources=(project.definition,), spares=spares)
    hosts = {first.sources: _built(project, first, defines)}
    definition = hosts[first.sources].definitions()[project.name]
    chips: dict[str, Chip | HostBuildError] = {}
    for chip, socs in SOCS.items():
        if not (soc := next((each for each in socs if each in definition.chips), None)):
            continue
        try:
            if (sources := files[chip].sources) not in hosts:
                hosts[sources] = _built(project, files[chip], defines)
            chips[chip] = Chip(Programs(project, chip, soc, hosts[sources], include_dirs, defines))
        except HostBuildError as error:
            chips[chip] = error
    failures = [each for each in chips.values() if isinstance(each, HostBuildError)]
    if failures and len(failures) == len(chips):
        raise failures[0]
    return definition, chips


def _built(project: Project, files: HostFiles, defines: Mapping[str, str]) -> host.Host:
    code = host.Host(files.sources, files.include_dirs, defines, spare_sources=files.spares)
    try:
        definitions = code.definitions()
    except KernelError as error:
        if error.findings:
            raise
        raise HostBuildError(*error.args) from None
    if project.name not in definitions:
        raise HostBuildError(f"{project.definition} has an OP_ADD of it that is not compiled")
    if not definitions[project.name].chips:
        raise HostBuildError(f"the OpDef in {project.definition} must name a chip with AddConfig")
    return code
