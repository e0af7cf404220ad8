"""What a project's build files say of one operator on one chip."""

import functools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascops import ArgumentError
from ascops_devkit.project._cmake import Command, commands_in
from ascops_devkit.project._layout import Project

_SETTINGS = "scripts/kernel/binary_config/ascendc_config.json"
_MODULE_KEYWORDS = {
    *("OPTYPE", "ACLNNTYPE", "COMPUTE_UNIT", "TILING_DIR", "DEPENDENCIES", "DISABLE_IN_OPP"),
    *("HOSTCPU", "HOSTNAME", "MODE", "DIR"),
}
_KERNEL_KEYWORDS = {
    *("KERNEL_SRC", "COMPUTE_UNITS", "AUTO_SYNC", "OPTIONS", "SIMPLIFIED_KEY"),
    *("OP_TYPE", "KERNEL_DIR", "KERNEL_FILE", "COMPUTE_UNIT"),
}
_FALSE = ("false", "off", "no", "0")


@dataclass
class Rules:
    """None where the files are silent."""

    kernel_folder: str = ""
    """Within op_kernel."""
    kernel_file: str | None = None
    tiling_folder: str | None = None
    """Within op_host."""
    dependencies: list[str] = field(default_factory=list)
    auto_sync: bool = True
    defines: dict[str, str] = field(default_factory=dict)
    include_dirs: list[Path] = field(default_factory=list)

    def take(self, options: Sequence[str], folder: Path) -> None:
        """The compiler options that bear on what a kernel does."""
        for option in options:
            for word in _split(option):
                if found := re.fullmatch(r"-D(\w+)(?:=(.*))?", word):
                    self.defines[found[1]] = "1" if found[2] is None else found[2]
                elif found := re.fullmatch(r"--cce-auto-sync(?:=(\w+))?", word):
                    self.auto_sync = (found[1] or "on").lower() not in _FALSE
                elif word.startswith("-I") and word[2:]:
                    self.include_dirs.append(folder / word[2:])


def rules_for(project: Project, soc: str) -> Rules:
    """A later source overrides an earlier: the checkout's settings, then the CMake files."""
    rules = Rules()
    _read_settings(rules, project, soc)
    commands = list(commands_in([project.folder, project.host_folder, project.kernel_folder]))
    for command in commands:
        if command.name in ("add_all_modules_sources", "add_modules_sources"):
            _read_module(rules, command, soc)
        elif command.name in ("add_kernel_sources", "npu_op_kernel_sources"):
            _read_kernel(rules, command, project, soc)
    for scope in ("ALL", project.name):
        for options in _options(commands, scope, soc):
            rules.take(options, project.kernel_folder)
    return rules


def snake_case(name: str) -> str:
    """As the vendor's build spells an operator's file and entry: avg_pool3_d_grad."""
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _read_module(rules: Rules, command: Command, soc: str) -> None:
    sections = command.sections(_MODULE_KEYWORDS)
    rules.dependencies += filter(None, sections.get("DEPENDENCIES", ()))
    units, folders = sections.get("COMPUTE_UNIT", ()), sections.get("TILING_DIR", ())
    for unit, folder in zip(units, folders, strict=False):
        if unit.lower() == soc:
            rules.tiling_folder = folder


def _read_kernel(rules: Rules, command: Command, project: Project, soc: str) -> None:
    sections = command.sections(_KERNEL_KEYWORDS)
    if not _is_for(sections, soc) or project.name not in sections.get("OP_TYPE", [project.name]):
        return
    for folder in sections.get("KERNEL_DIR", ()):
        rules.kernel_folder = folder
    for file in [*sections.get("KERNEL_SRC", ()), *sections.get("KERNEL_FILE", ())]:
        rules.kernel_file = file
    # The vendor's build does not record a `true`, which therefore overrides nothing.
    if any(value.lower() in _FALSE for value in sections.get("AUTO_SYNC", ())):
        rules.auto_sync = False
    rules.take(sections.get("OPTIONS", ()), project.kernel_folder)


def _options(commands: Sequence[Command], scope: str, soc: str) -> Iterator[list[str]]:
    for command in commands:
        if command.name in ("add_ops_compile_options", "npu_op_kernel_options"):
            sections = command.sections(("COMPUTE_UNIT", "OPTIONS"))
            if sections[""][-1:] == [scope] and _is_for(sections, soc):
                yield sections.get("OPTIONS", [])


def _is_for(sections: Mapping[str, list[str]], soc: str) -> bool:
    units = [unit for key in ("COMPUTE_UNIT", "COMPUTE_UNITS") for unit in sections.get(key, ())]
    return not any(units) or any(unit.lower().startswith(soc) for unit in units)


def _read_settings(rules: Rules, project: Project, soc: str) -> None:
    if not (project.checkout and (file := project.checkout / _SETTINGS).is_file()):
        return
    try:
        for entry in _settings(file, file.stat().st_mtime_ns):
            if entry.get("name") == project.name and soc in entry.get("compute_units", [soc]):
                _read_entry(rules, entry, project, soc)
    except (ValueError, TypeError, AttributeError) as error:
        raise ArgumentError(
            f"{file} must be JSON, a list of objects with name, compute_units, auto_sync and "
            f"compile_options: {error}"
        ) from None


def _read_entry(rules: Rules, entry: Mapping[str, Any], project: Project, soc: str) -> None:
    setting = entry.get("auto_sync")
    rules.auto_sync = (setting.get(soc) if isinstance(setting, dict) else setting) is not False
    if entry.get("impl_mode") in ("high_performance", "high_precision"):
        rules.defines[entry["impl_mode"].upper()] = "1"
    rules.take(entry.get("compile_options", {}).get(soc, ()), project.kernel_folder)


@functools.lru_cache(maxsize=4)
def _settings(file: Path, _modified: int) -> Any:
    return json.loads(file.read_bytes())


def _split(option: str) -> list[str]:
    """One CMake word may hold several options. Quotes stay, as a macro's text may need them."""
    return re.findall(r'(?:"[^"]*"|\S)+', option)
