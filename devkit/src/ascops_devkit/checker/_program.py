"""A kernel's entry, compiled for one chip and loaded. An edited source is picked up."""

import functools
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

from ascops import KernelError
from ascops_devkit.checker import _runtime
from ascops_devkit.checker._compiler import INCLUDE, Compiler, compiler
from ascops_devkit.checker._rewrite import move_launch_bounds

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
# A line marker that enters a file. System headers, which are left out, have more flags.
_ENTERED = re.compile(rb'^# 1 "(/.*)" 1$', re.MULTILINE)
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_UB_ARRAY = re.compile(rb"\b__ubuf__[ \t]+[\w:]+[ \t]+\w+[ \t]*\[[^()\n]*(\(.*\).*)?;")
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


@dataclass(frozen=True)
class _Known:
    program: Program
    files: tuple[bytes, ...]
    versions: list[tuple[int, ...] | None]


_known: dict[tuple[Compiler, Source, int], _Known] = {}


def load(source: Source, arch: int) -> Program:
    key = (compiler(), source, arch)
    known = _known.get(key)
    if known and known.versions == list(map(_version, known.files)):
        return known.program

    started = time.time_ns()
    code = preprocess(source, arch)
    files = tuple({_unescape(name): None for name in _ENTERED.findall(code)})
    versions = list(map(_version, files))
    program = build(source.path, code)
    if all(version and version[0] < started - _CLOCK_GRAIN_NS for version in versions):
        _known[key] = _Known(program, files, versions)
    return program


def preprocess(source: Source, arch: int) -> bytes:
    """Chips share the result, and so the library, unless the kernel asks which one it is on."""
    code = (
        f'#include "checker/prelude.h"\n{source.defines}#include "{source.path}"\n'
        f'#line 1 "entry"\nASCOPS_EXPORT({source.entry})\n'
    )
    options = ("-DASCOPS_CHECKED", *_CHIP_MACROS[arch], *source.options)
    preprocessed = compiler().preprocess(source.path, code, options)
    for name in set(_ENTERED.findall(preprocessed)):
        _refuse_ub_arrays(Path(os.fsdecode(_unescape(name))))
    return preprocessed


def build(source: Path, preprocessed: bytes) -> Program:
    return _open(compiler().library(source, move_launch_bounds(preprocessed)))


@functools.cache
def _open(path: Path) -> Program:
    library, parameters = _runtime.load(os.fsencode(path))
    return Program(path, library, tuple(Parameter(_DTYPES[t], p, n) for t, p, n in parameters))


def _refuse_ub_arrays(path: Path) -> None:
    """Such an array is one for the whole block; here each thread would get its own."""
    if path.is_relative_to(INCLUDE) or not path.is_file():
        return
    code = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), path.read_bytes())
    if found := _UB_ARRAY.search(code):
        line = code.count(b"\n", 0, found.start()) + 1
        raise KernelError(
            f"{path}:{line}: __ubuf__ arrays are not supported; "
            f"pass the GetPhyAddr() of a tensor from a TBuf"
        )


def _version(path: bytes) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path would double the cost of a small launch)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _unescape(name: bytes) -> bytes:
    return name.decode("unicode_escape").encode("latin-1")
