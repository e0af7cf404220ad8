"""What the CMakeLists.txt beside a program says of its build. It is read, and never run."""

import re
from dataclasses import dataclass
from pathlib import Path

from ascops_devkit.project._cmake import Command, commands_in

_CHIPS = {"2201": "ascend910b", "3510": "ascend950"}
_ARCH = re.compile(r"(?:CMAKE_ASC_ARCHITECTURES |--npu-arch=)dav-(2201|3510)")


@dataclass(frozen=True)
class Folder:
    chips: tuple[str, ...]
    """The one that it is built for by default, if any is named."""
    auto_sync: bool
    sources: tuple[Path, ...]
    """The program's file, then the others of its executable and of the libraries that it links."""


def read_folder(source: Path) -> Folder:
    commands = list(commands_in([source.parent]))
    text = " ".join(word for command in commands for word in command.words)
    arch = _ARCH.search(text)
    chips = (_CHIPS[arch[1]],) if arch else ()
    return Folder(chips, "--cce-auto-sync=off" not in text, _sources(source, commands))


def _sources(source: Path, commands: list[Command]) -> tuple[Path, ...]:
    files: dict[str, list[Path]] = {}
    links: dict[str, list[str]] = {}
    for command in commands:
        target, *words = command.words or [""]
        if command.name in ("add_executable", "add_library"):
            paths = (source.parent / w for w in words if w.endswith((".asc", ".cpp", ".cc")))
            files[target] = [path.resolve() for path in paths if path.is_file()]
        elif command.name == "target_link_libraries":
            links.setdefault(target, []).extend(words)
    own = next((target for target in files if source in files[target]), "")
    others = (path for target in (own, *links.get(own, ())) for path in files.get(target, ()))
    return tuple(dict.fromkeys((source, *others)))
