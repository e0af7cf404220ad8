"""A kernel's entry, compiled for one chip and loaded. An edited source is picked up."""

import dataclasses
import functools
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker import _runtime
from ascops_devkit.checker._code import Code, unescape
from ascops_devkit.checker._compiler import Compiler, compiler
from ascops_devkit.checker._rewrite import rewrite

# In the order of checker::Type.
_DTYPES = (
    *(np.dtype(f"{kind}{size}") for size in (1, 2, 4, 8) for kind in "iu"),
    *map(np.dtype, (np.float16, ml_dtypes.bfloat16, np.float32, np.float64, np.bool_)),
    None,
)
_CHIP_MACROS = {
    0: (),
    2201: ("-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220"),
    3510: ("-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310"),
}
_HOST_HEADERS = ("-idirafter", str(INCLUDE / "checker" / "host"))
# A line marker that enters a file. System headers, which are left out, have more flags.
_ENTERED = re.compile(rb'^# 1 "(/.*)" 1$', re.MULTILINE)
_SIMT = re.compile(rb"\b(?:__simt_vf__|threadIdx\s*\.)")
_OLDER_SIMT = re.compile(rb"\b(?:Simt|GetUintDivMagicAndShift)\b")
_GCC_VOLATILE = ("--param=tsan-distinguish-volatile=1",)
_CLANG_VOLATILE = ("-mllvm", "-tsan-distinguish-volatile")
# An edit this soon after the last may leave a file's time as it was.
_CLOCK_GRAIN_NS = 2 * 10**9


@dataclass(frozen=True)
class Source:
    path: Path
    entry: str
    options: tuple[str, ...] = ()
    """For the preprocessor."""
    defines: str = ""
    """Lines that follow our headers, where a macro such as N or T would break them."""
    takes_shape: bool = False
    """Whether a LaunchShape (checker/launch.h) comes before the entry's arguments."""


@dataclass(frozen=True)
class Parameter:
    dtype: np.dtype | None
    """None for a pointer or a struct."""
    is_pointer: bool
    nbytes: int


@dataclass(frozen=True)
class Program:
    path: Path
    library: object
    parameters: tuple[Parameter, ...]
    vector_only: bool = False
    """Whether the entry is marked `__vector__`."""


@dataclass(frozen=True)
class _Known:
    program: Program
    files: tuple[bytes, ...]
    versions: list[tuple[int, ...] | None]


_known: dict[tuple[Compiler, Source, int], _Known] = {}


def load(source: Source, arch: int) -> Program:
    key = (compiler(), source, arch)
    known = _known.get(key)
    # A finding's lines come from the library's file, which the cache may have dropped.
    if known and known.versions == list(map(_version, known.files)) and known.program.path.exists():
        return known.program

    started = time.time_ns()
    code = preprocess(source, arch)
    files = tuple({unescape(name): None for name in _ENTERED.findall(code)})
    versions = list(map(_version, files))
    program = build(source.path, code)
    program = dataclasses.replace(program, vector_only=_is_vector_only(source.entry, code))
    if all(version and version[0] < started - _CLOCK_GRAIN_NS for version in versions):
        _known[key] = _Known(program, files, versions)
    return program


def _is_vector_only(entry: str, code: bytes) -> bool:
    name = entry.partition("<")[0].rpartition(":")[2].encode()
    return bool(re.search(rb"ascops_vector_only\)\)[^;{}]*?\b%s\s*\(" % name, code))


def preprocess(source: Source, arch: int) -> bytes:
    """Chips share the result, and so the library, unless the kernel asks which one it is on."""
    options = ("-DASCOPS_CHECKED", *_CHIP_MACROS[arch], *source.options, *_HOST_HEADERS)

    def after(*headers: str) -> bytes:
        ours = "".join(f'#include "checker/{name}"\n' for name in ("prelude.h", *headers))
        code = (
            f'{ours}{source.defines}#include "{source.path}"\n'
            f'#line 1 "entry"\nnamespace ascops {{ ASCOPS_EXPORT({entry}) }}\n'
        )
        return compiler().preprocess(source.path, code, options)

    entry, headers = source.entry, []
    if source.takes_shape:
        entry, headers = f"ascops::checker::Launch<&{entry}>::Run", ["launch.h"]
    preprocessed = after(*headers)
    # SIMT needs no header on the chip. Only a kernel that uses it pays for its names here.
    own = Code(preprocessed).own
    if _OLDER_SIMT.search(own) or (_SIMT.search(own) and b"/simt_api/" not in preprocessed):
        return after(*headers, "simt.h")
    return preprocessed


def build(source: Path, preprocessed: bytes) -> Program:
    code, options = rewrite(preprocessed)
    if b"__tsan_volatile_read" in code:  # A SIMT thread's volatile load goes past its cache.
        options += _CLANG_VOLATILE if b"clang" in compiler().identity else _GCC_VOLATILE
    return _open(compiler().library(source, code, options))


@functools.cache
def _open(path: Path) -> Program:
    library, parameters = _runtime.load(os.fsencode(path))
    return Program(path, library, tuple(Parameter(_DTYPES[t], p, n) for t, p, n in parameters))


def _version(path: bytes) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path would double the cost of a small launch)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
