"""A project's files as text. Only their ASCII matters here, so any encoding of the rest will do."""

import re
from collections.abc import Iterator
from pathlib import Path

_NOT_CODE = re.compile(r"""("(?:\\.|[^"\\\n])*"|'\\?"')|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_SOURCES = (".cpp", ".cc", ".asc")
_HEADERS = (".h", ".hpp", ".inc")


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


def code_of(path: Path) -> str:
    """C++ without its comments."""
    return _NOT_CODE.sub(lambda found: found[1] or " ", text_of(path))


def includes_of(path: Path) -> list[str]:
    """Whether or not an #if hides them."""
    return _INCLUDE.findall(text_of(path))


def is_source(path: Path) -> bool:
    return path.suffix in _SOURCES and path.is_file()


def code_under(folder: Path) -> Iterator[Path]:
    """Sources and headers."""
    files = sorted(folder.rglob("*"))
    return (each for each in files if each.suffix in _SOURCES + _HEADERS and each.is_file())
