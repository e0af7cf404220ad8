"""What the CMakeLists.txt beside a program says of its build. It is read, and never run."""

import re
from dataclasses import dataclass
from pathlib import Path

_CHIPS = {"2201": "ascend910b", "3510": "ascend950"}
_ARCH = re.compile(r'(?:\(\s*CMAKE_ASC_ARCHITECTURES\s+"?|--npu-arch=)dav-(2201|3510)')
_COMMAND = re.compile(r"(\w+)\s*\(([^()]*)\)")
_HERE = re.compile(r'"|\$\{(?:CMAKE_(?:CURRENT_)?|PROJECT_)SOURCE_DIR\}/')


@dataclass(frozen=True)
class Folder:
    chips: tuple[str, ...]
    """The one that it is built for by default, if any is named."""
    auto_sync: bool
    sources: tuple[Path, ...]
    """The program's file, then the others of its executable and of the libraries that it links."""


def read_folder(source: Path) -> Folder:
    lists = source.with_name("CMakeLists.txt")
    text = re.sub(r"#.*", "", lists.read_text("utf-8-sig", "replace")) if lists.is_file() else ""
    arch = _ARCH.search(text)
    chips = (_CHIPS[arch[1]],) if arch else ()
    return Folder(chips, "--cce-auto-sync=off" not in text, _sources(source, text))


def _sources(source: Path, text: str) -> tuple[Path, ...]:
    files: dict[str, list[Path]] = {}
    links: dict[str, list[str]] = {}
    for command, arguments in _COMMAND.findall(_HERE.sub("", text)):
        target, *words = arguments.split() or [""]
        if command.lower() in ("add_executable", "add_library"):
            paths = (source.parent / w for w in words if w.endswith((".asc", ".cpp", ".cc")))
            files[target] = [path.resolve() for path in paths if path.is_file()]
        elif command.lower() == "target_link_libraries":
            links.setdefault(target, []).extend(words)
    own = next((target for target in files if source in files[target]), "")
    others = (path for target in (own, *links.get(own, ())) for path in files.get(target, ()))
    return tuple(dict.fromkeys((source, *others)))
