"""Python's view of a kernel source. Its entries and tiling structs are declared there alone."""

import functools
import re
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascops._dtypes import DType, c_name
from ascops._errors import PluginError, TilingError, shown
from ascops._plan import Launch, TilingData

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_FIELD = re.compile(r"\s*(\w+)\s+(\w+)\s*(?:\[\s*(\d+)\s*\]\s*)?")
_CODES = {
    "bool": "?",
    "float": "f",
    **{f"int{8 << i}_t": code for i, code in enumerate("bhiq")},
    **{f"uint{8 << i}_t": code for i, code in enumerate("BHIQ")},
}


class KernelSource:
    """The file `kernel.cpp` beside a module: `KernelSource(__file__)`.

    An entry takes `GM_ADDR`s, each named for one of the operator's tensors or `workspace`, and
    then its tiling struct. That struct declares one number, or array of numbers, at a time. It
    stands in the file, or in a header that the file includes by a relative path.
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
        ub_bytes: int,
        threads: int = 0,
    ) -> Launch:
        """A launch of `entry<types...>`, with a value for each field of its tiling struct."""
        args, layout = _find_entry(_with_headers(self.path), entry, self.path)
        names = [c_name(t) if isinstance(t, np.dtype) else str(t).lower() for t in types]
        kernel = f"{entry}<{', '.join(names)}>" if names else entry
        return Launch(self.path, kernel, args, layout.fill(tiling), cores, ub_bytes, threads)


class _Layout:
    def __init__(self, name: str, body: str) -> None:
        self.name = name
        self.formats: dict[str, str] = {}
        for declaration in body.split(";")[:-1]:
            match = _FIELD.fullmatch(declaration)
            if not match or match[1] not in _CODES:
                raise PluginError(
                    f"a field of {name} must be one bool, float or fixed-width integer, or an "
                    f"array of them: it has {declaration.strip()!r}"
                )
            self.formats[match[2]] = (match[3] or "") + _CODES[match[1]]
        widest = max((f[-1] for f in self.formats.values()), key=struct.calcsize, default="x")
        # Native alignment is the C++ compiler's, and a count of 0 pads the end as it does.
        self.struct = struct.Struct("".join(self.formats.values()) + "0" + widest)

    def fill(self, values: Mapping[str, Any]) -> TilingData:
        if wrong := sorted(values.keys() ^ self.formats.keys()):
            raise PluginError(f"the tiling and struct {self.name} differ in: {', '.join(wrong)}")
        fields = {}
        flat: list[Any] = []
        for name, form in self.formats.items():
            is_array = form[0].isdigit()
            items = tuple(values[name]) if is_array else (values[name],)
            try:
                struct.pack("=" + form, *items)  # The standard sizes also check a float's range.
            except (struct.error, OverflowError) as error:
                raise TilingError(
                    f"{self.name}.{name} cannot hold {shown(values[name])}: {error}"
                ) from None
            fields[name] = items if is_array else items[0]
            flat += items
        return TilingData(self.name, fields, self.struct.pack(*flat))


@functools.lru_cache(maxsize=256)
def _read(path: Path, _modified: int) -> tuple[str, list[Path]]:
    """The code without its comments, and the headers that it includes by a relative path."""
    code = _COMMENT.sub(" ", path.read_text(encoding="utf-8-sig"))
    headers = [path.parent / name for name in re.findall(r'#\s*include\s*"([^"]+)"', code)]
    return code, [header for header in headers if header.is_file()]


def _with_headers(path: Path) -> tuple[str, ...]:
    code, headers = _read(path, path.stat().st_mtime_ns)
    return code, *(_read(header, header.stat().st_mtime_ns)[0] for header in headers)


@functools.lru_cache(maxsize=256)
def _find_entry(texts: tuple[str, ...], entry: str, path: Path) -> tuple[tuple[str, ...], _Layout]:
    code = "\n".join(texts)
    found = re.search(
        rf"\bvoid\s+{entry}\s*\(((?:\s*GM_ADDR\s+\w+\s*,)*)\s*(?:const\s+)?(\w+)\s*\w*\s*\)", code
    )
    if not found:
        raise PluginError(f"{path} has no entry `void {entry}(GM_ADDR name, ..., Tiling tiling)`")
    body = re.search(rf"\bstruct\s+{found[2]}\s*\{{(.*?)\}}", code, re.DOTALL)
    if not body:
        raise PluginError(f"{path} does not define struct {found[2]}")
    return tuple(re.findall(r"GM_ADDR\s+(\w+)", found[1])), _Layout(found[2], body[1])
