"""Python's view of a kernel source. Its entries and tiling structs are declared there alone."""

import functools
import re
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascops._dtypes import DType, c_name
from ascops._errors import PluginError, TilingError, shown
from ascops._plan import CUBE, VECTOR, CubeBytes, Launch, Program, TilingData
from ascops._symbols import Symbol, as_field, plain

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_FIELD = re.compile(r"\s*(\w+)\s+(\w+)\s*(?:\[\s*(\d+)\s*\]\s*)?")
_CODES = {
    "bool": "?",
    "float": "f",
    **{f"int{8 << i}_t": code for i, code in enumerate("bhiq")},
    **{f"uint{8 << i}_t": code for i, code in enumerate("BHIQ")},
}
_DRIVERS = Path(__file__).with_name("drivers") / "tilings.h"


class KernelSource:
    """The file `kernel.cpp` beside a module: `KernelSource(__file__)`.

    An entry takes `GM_ADDR`s, each named for one of the operator's tensors or `workspace`, and
    then its tiling struct. That struct declares one number, array of numbers or struct at a time.
    It is a driver's, or stands in the file or in a header that it includes by a relative path.
    """

    def __init__(self, beside: str | Path, name: str = "kernel.cpp") -> None:
        self.path = Path(beside).with_name(name)

    def launch(
        self,
        entry: str,
        types: Sequence[DType | bool | int],
        tiling: Mapping[str, Any],
        *,
        cores: int,
        ub_bytes: int = 0,
        threads: int = 0,
        cube: CubeBytes | None = None,
    ) -> Launch:
        """A launch of `entry<types...>`, with a value for each field of its tiling struct.

        With `cube`, the most that its buffers take, the entry is `__cube__` and runs on cube cores.
        """
        found = read_entry(self.path, entry)
        kernel = f"{entry}<{', '.join(map(spelt, types))}>" if types else entry
        data = found.layout.fill(tiling)
        program, mix = Program(self.path, kernel), CUBE if cube else VECTOR
        return Launch(program, found.args, data, cores, ub_bytes, threads, mix=mix, cube_bytes=cube)


def spelt(argument: DType | bool | int) -> str:
    """A template argument, as C++ writes it."""
    return c_name(argument) if isinstance(argument, np.dtype) else str(argument).lower()


class _Layout:
    """A struct's fields. Those of a struct within it count as its own."""

    alignment: str
    struct: struct.Struct

    def __init__(self, name: str, code: str, path: Path) -> None:
        self.name = name
        self.formats: dict[str, str] = {}
        self.offsets: dict[str, int] = {}
        body = re.search(rf"\bstruct\s+{name}\s*\{{(.*?)\}}", code, re.DOTALL)
        if not body:
            raise PluginError(f"{path} does not define struct {name}")
        packing = ""
        for declaration in body[1].split(";")[:-1]:
            match = _FIELD.fullmatch(declaration)
            if match and match[1] in _CODES:
                formats = {match[2]: (match[3] or "") + _CODES[match[1]]}
                self.offsets[match[2]] = struct.calcsize(f"{packing}0{_CODES[match[1]]}")
                packing += formats[match[2]]
            elif match and not match[3] and re.search(rf"\bstruct\s+{match[1]}\b", code):
                inner = _Layout(match[1], code.replace(body[0], ""), path)
                formats, start = inner.formats, struct.calcsize(packing + inner.alignment)
                self.offsets |= {name: start + at for name, at in inner.offsets.items()}
                packing += inner.alignment + inner.struct.format
            else:
                raise PluginError(
                    f"a field of {name} must be one bool, float or fixed-width integer, an array "
                    f"of them, or a struct of such fields: it has {declaration.strip()!r}"
                )
            if twice := sorted(formats.keys() & self.formats.keys()):
                raise PluginError(f"a field's name must be its own in {name}: two are {twice[0]}")
            self.formats |= formats
        widest = max((f[-1] for f in self.formats.values()), key=struct.calcsize, default="x")
        # Native alignment is the C++ compiler's, and a count of 0 pads as it does.
        self.alignment = "0" + widest
        self.struct = struct.Struct(packing + self.alignment)

    def fill(self, values: Mapping[str, Any]) -> TilingData:
        if wrong := sorted(values.keys() ^ self.formats.keys()):
            raise PluginError(f"the tiling and struct {self.name} differ in: {', '.join(wrong)}")
        fields = {}
        flat: list[Any] = []
        symbols = []
        for name, form in self.formats.items():
            is_array = form[0].isdigit()
            items = tuple(values[name]) if is_array else (values[name],)
            numbers = list(map(plain, items))
            try:
                struct.pack("=" + form, *numbers)  # Standard sizes also check a float's range.
            except (struct.error, OverflowError) as error:
                raise TilingError(
                    f"{self.name}.{name} cannot hold {shown(values[name])}: {error}"
                ) from None
            fields[name] = items if is_array else items[0]
            flat += numbers
            for i, item in enumerate(items):
                if type(item) is Symbol and item.tape:
                    size = struct.calcsize(form[-1])
                    symbols.append((self.offsets[name] + i * size, size, as_field(item, form[-1])))
        return TilingData(self.name, fields, self.struct.pack(*flat), symbols)


@functools.lru_cache(maxsize=256)
def _read(path: Path, _modified: int) -> tuple[str, list[Path]]:
    """The code without its comments, and the headers that it includes by a relative path."""
    code = _COMMENT.sub(" ", path.read_text(encoding="utf-8-sig"))
    headers = [path.parent / name for name in re.findall(r'#\s*include\s*"([^"]+)"', code)]
    return code, [header for header in headers if header.is_file()]


class Entry(NamedTuple):
    parameters: tuple[str, ...]
    """Of its template."""
    args: tuple[str, ...]
    layout: _Layout
    body: str


def read_entry(path: Path, entry: str) -> Entry:
    code, headers = _read(path, path.stat().st_mtime_ns)
    texts = [_read(header, header.stat().st_mtime_ns)[0] for header in headers]
    return _find_entry((code, *texts, _read(_DRIVERS, 0)[0]), entry, path)


def driver_constant(name: str) -> int:
    """A number that the drivers' C++ and their tilings share."""
    return int(re.findall(rf"\b{name} = (\d+);", _read(_DRIVERS, 0)[0])[0])


@functools.lru_cache(maxsize=256)
def _find_entry(texts: tuple[str, ...], entry: str, path: Path) -> Entry:
    code = "\n".join(texts)
    found = re.search(
        rf"(?:\btemplate\s*<([^<>;]*)>[^<;{{}}]*?)?\bvoid\s+{entry}\s*"
        rf"\(((?:\s*GM_ADDR\s+\w+\s*,)*)\s*(?:const\s+)?(\w+)\s*\w*\s*\)",
        code,
    )
    if not found:
        raise PluginError(f"{path} has no entry `void {entry}(GM_ADDR name, ..., Tiling tiling)`")
    return Entry(
        tuple(re.findall(r"(\w+)\s*(?:=[^,]*)?(?:,|$)", found[1] or "")),
        tuple(re.findall(r"GM_ADDR\s+(\w+)", found[2])),
        _Layout(found[3], code, path),
        code[found.end() :].partition("__global__")[0],
    )
