"""How a caller names code to build: its file, its macros and its header folders."""

import numbers
import os
import re
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from ascops import ArgumentError, Program
from ascops_devkit.checker._backend import check_bool

_DT_NAMES: Mapping[str, str] = {
    **{name: name.upper() for name in ("float", "double", "bool")},
    **{f"{u}int{bits}_t": f"{u}int{bits}".upper() for u in ("", "u") for bits in (8, 16, 32, 64)},
    "half": "FLOAT16",
    "bfloat16_t": "BF16",
}


def as_program(
    source: str | os.PathLike[str],
    entry: str | None,
    defines: Mapping[str, str | int] | None,
    include_dirs: Sequence[str | os.PathLike[str]],
    auto_sync: bool = True,
) -> Program:
    path = as_path("source", source)
    if not path.is_file():
        raise ArgumentError(f"source must be a file: there is none at {path}")
    check_includable(path)
    entry = path.stem if entry is None else entry
    if not isinstance(entry, str) or not re.fullmatch(r"[A-Za-z_:][\w:]*(<.*>)?", entry):
        raise ArgumentError(f"entry must be a function's name: entry is {reprlib.repr(entry)}")
    return Program(
        path,
        entry,
        auto_sync=check_bool("auto_sync", auto_sync),
        include_dirs=as_include_dirs(include_dirs),
        defines=as_defines(defines),
    )


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise ArgumentError(f"{name} must be a path: it is {reprlib.repr(value)}")
    return Path(value).expanduser().resolve()


def check_includable(path: Path) -> None:
    if re.search(r'["\n]', str(path)):
        raise ArgumentError(f"C++ cannot include a path with a quote or newline: it is {path}")


def as_defines(defines: Mapping[str, str | int] | None) -> tuple[tuple[str, str], ...]:
    if not isinstance(defines, Mapping | None):
        raise ArgumentError(f"defines must map names to values: it is {reprlib.repr(defines)}")
    macros = []
    for name, value in (defines or {}).items():
        if not (
            isinstance(name, str)
            and name.isidentifier()
            and isinstance(value, str | numbers.Integral)
        ):
            raise ArgumentError(
                f"defines must map names to text or ints: it has {name!r}: {reprlib.repr(value)}"
            )
        text = " ".join(value.splitlines()) if isinstance(value, str) else str(int(value))
        macros.append((name, text))
        # The vendor's build defines both. Left undefined, this one would pass for DT_FLOAT in #if.
        if (
            name.startswith("DTYPE_")
            and text in _DT_NAMES
            and f"ORIG_{name}" not in (defines or {})
        ):
            macros.append((f"ORIG_{name}", f"DT_{_DT_NAMES[text]}"))
    return tuple(macros)


def as_include_dirs(folders: Sequence[str | os.PathLike[str]]) -> tuple[Path, ...]:
    if not isinstance(folders, list | tuple):
        raise ArgumentError(
            f"include_dirs must be a list of folders: it is {reprlib.repr(folders)}"
        )
    paths = [as_path("each of include_dirs", folder) for folder in folders]
    for path in paths:
        if not path.is_dir():
            raise ArgumentError(f"include_dirs must hold folders: there is none at {path}")
    return tuple(paths)
