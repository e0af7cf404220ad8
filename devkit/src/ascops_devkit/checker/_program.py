"""A kernel's entry, compiled for one chip and loaded. An edited source is picked up."""

import contextlib
import dataclasses
import functools
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import ml_dtypes
import numpy as np

from ascops import KernelError, Program
from ascops_devkit._errors import KernelBuildError
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker import _runtime
from ascops_devkit.checker._code import Code, unescape
from ascops_devkit.checker._compiler import Compiler, compiler
from ascops_devkit.checker._rewrite import rewrite
from ascops_devkit.checker._tasks import Task, Tasks, narrowed, tasks_of
from ascops_devkit.sdk.instantiate import high_level_headers, requested  # type: ignore[import-not-found]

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
_STRUCTS = b"ascops_structs_go_here"
_DEFINED_TYPE = re.compile(
    rb"\b(?:struct|class|using)\s+(?:(?:alignas|__attribute__)\s*\([^{};]*\)\s*)?"
    rb"(\w+)\s*(?:final\s*|\[\[\w+\]\]\s*)?(?:[{=]|:(?!:))"
)
_GCC_VOLATILE = ("--param=tsan-distinguish-volatile=1",)
_CLANG_VOLATILE = ("-mllvm", "-tsan-distinguish-volatile")
# An edit this soon after the last may leave a file's time as it was.
_CLOCK_GRAIN_NS = 2 * 10**9


@dataclass(frozen=True)
class Parameter:
    dtype: np.dtype | None
    """None for a pointer or a struct."""
    is_pointer: bool
    nbytes: int


@dataclass(frozen=True)
class Compiled:
    path: Path
    library: object
    parameters: tuple[Parameter, ...]
    tasks: Tasks = field(default_factory=lambda: {None: Task()})
    for_cubes: "Compiled | None" = None
    """Its second build, if it runs on both kinds of core."""

    @property
    def sides(self) -> tuple["Compiled", "Compiled"]:
        """What a vector core runs, and what a cube core does."""
        return self, self.for_cubes or self

    def task(self, key: int) -> Task:
        return self.tasks.get(key) or self.tasks[None]


@dataclass(frozen=True)
class _Known:
    compiled: Compiled
    files: tuple[bytes, ...]
    versions: list[tuple[int, ...] | None]


_known: dict[tuple[Compiler, Program, int, bool], _Known] = {}


def load(
    program: Program, arch: int, *, takes_shape: bool = False, with_siblings: bool = False
) -> Compiled:
    """`with_siblings` compiles it with all that its file's `// Build:` lines name, if it is one.

    That takes about a fifth of the time of compiling them one by one. With `takes_shape`, a
    LaunchShape (checker/launch.h) comes before the entry's arguments.
    """
    known = _known.get((compiler(), program, arch, takes_shape))
    # A finding's lines come from the library's file, which the cache may have dropped.
    if (
        known
        and known.versions == list(map(_version, known.files))
        and known.compiled.path.exists()
    ):
        return known.compiled

    if with_siblings:
        # If they do not go together, the entry alone may still compile, or gives its own error.
        with contextlib.suppress(KernelError, OSError, ValueError):
            if program.entry in (siblings := requested(program.source)):
                return _compile(program, siblings, arch, takes_shape)
    return _compile(program, [program.entry], arch, takes_shape)


def launch_shape(grid: Sequence[int], block: Sequence[int], dynamic_ub_bytes: int) -> list[bytes]:
    """The bytes of a LaunchShape, if the launch needs one."""
    shape = np.array([*grid, *block, dynamic_ub_bytes], np.uint32).tobytes()
    return [shape] if any(block) or dynamic_ub_bytes else []


def _compile(program: Program, entries: Sequence[str], arch: int, takes_shape: bool) -> Compiled:
    started = time.time_ns()
    seen: dict[bytes, tuple[int, ...] | None] = {}

    def expand(chosen: Sequence[str], options: Sequence[str]) -> bytes:
        code = preprocess(program, chosen, arch, options, takes_shape=takes_shape)
        seen.update((name, _version(name)) for name in map(unescape, set(_ENTERED.findall(code))))
        return code

    def make(chosen: Sequence[str], code: bytes) -> list[Compiled]:
        # g++ would take an entry named floor for its own, which writes nothing, and drop the call.
        options = [f"-fno-builtin-{entry}" for entry in chosen if entry.isidentifier()]
        return build(program.source, code, len(chosen), options)

    code = expand(entries, ())
    if len(entries) > 1 and b"asc_dcci_" in Code(code).own:
        # The runtime knows of such a call for a whole library, and must for each entry.
        return _compile(program, [program.entry], arch, takes_shape)
    built = dict(zip(entries, build_sides(program, entries, code, expand, make), strict=True))
    files, versions = tuple(seen), list(seen.values())
    settled = all(version and version[0] < started - _CLOCK_GRAIN_NS for version in versions)
    for entry, compiled in built.items() if settled else ():
        key = (compiler(), dataclasses.replace(program, entry=entry), arch, takes_shape)
        _known[key] = _Known(compiled, files, versions)
    return built[program.entry]


def build_sides(
    program: Program,
    entries: Sequence[str],
    code: bytes,
    expand: Callable[[Sequence[str], Sequence[str]], bytes],
    make: Callable[[Sequence[str], bytes], list[Compiled]],
    names: Sequence[str] = (),
) -> list[Compiled]:
    """Each entry, built for each kind of core that runs it, as the vendor's build does.

    `expand` preprocesses some entries with more options, and `code` is what it gives for all with
    none. `make` compiles that. `names` are the entries' plain names, if they differ.
    """
    found = tasks_of(Code(code), names or entries)
    tasks = {
        e: narrowed(each, dict(program.defines)) for e, each in zip(entries, found, strict=True)
    }
    for entry, name in zip(entries, names or entries, strict=True):
        if (mix := tasks[entry][None].mix) not in ((0, 1), (1, 0), (1, 1), (1, 2)):
            raise KernelBuildError(
                f"__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2): "
                f"{name} in {program.source} has {mix}"
            )
    sides: dict[str, list[Compiled]] = {entry: [] for entry in entries}
    for place, options in ((1, ()), (0, ("-DASCOPS_CUBE_SIDE",))):
        if chosen := [e for e in entries if any(task.mix[place] for task in tasks[e].values())]:
            same = not options and len(chosen) == len(entries)
            built = make(chosen, code if same else expand(chosen, options))
            for entry, compiled in zip(chosen, built, strict=True):
                sides[entry].append(compiled)
    return [
        dataclasses.replace(first, tasks=tasks[entry], for_cubes=next(iter(second), None))
        for entry, (first, *second) in sides.items()
    ]


def preprocess(
    program: Program,
    entries: Sequence[str],
    arch: int,
    options: Sequence[str] = (),
    *,
    takes_shape: bool = False,
    others: Sequence[Path] = (),
) -> bytes:
    """Chips share the result, and so the library, unless the kernel asks which one it is on.

    `others` are sources that follow the program's own.
    """
    sources = "".join(f'#include "{each.absolute()}"\n' for each in (program.source, *others))
    folders = [f"-I{folder.absolute()}" for folder in program.include_dirs]
    options = ("-DASCOPS_CHECKED", *_CHIP_MACROS[arch], *options, *folders, *_HOST_HEADERS)
    # They follow our headers, which a macro such as N or T would break.
    defines = "".join(f"#undef {name}\n#define {name} {text}\n" for name, text in program.defines)
    structs = _STRUCTS.decode() * bool(program.structs)

    def after(*headers: str) -> bytes:
        ours = "".join(f'#include "{name}"\n' for name in ("checker/prelude.h", *headers))
        code = (
            f"{ours}{structs}\n{defines}{sources}"
            f'#line 1 "entry"\n{callers}namespace ascops {{ {exports} }}\n'
        )
        return compiler().preprocess(program.source, code, options)

    headers, callers = [], ""
    if program.pointers is not None:
        callers = "".join(_caller(n, entry, program.pointers) for n, entry in enumerate(entries))
        entries = [f"ascops_call_{number}" for number in range(len(entries))]
    if takes_shape:
        entries = [f"ascops::checker::Launch<&{entry}>::Run" for entry in entries]
        headers = ["checker/launch.h"]
    exports = " ".join(f"ASCOPS_EXPORT({number}, {entry})" for number, entry in enumerate(entries))
    preprocessed = after(*headers)
    # These need no header on the chip. Only a kernel that uses them pays for their names here.
    own = Code(preprocessed).own
    declarations = "".join(declaration for _, declaration in program.structs)
    more = high_level_headers(
        declarations + own.decode("latin-1"), ("ascendc/checked", "ascendc/cube", "highlevel")
    )
    if _OLDER_SIMT.search(own) or (_SIMT.search(own) and b"/simt_api/" not in preprocessed):
        more.append("checker/simt.h")
    if more:
        preprocessed = after(*headers, *more)
    return preprocessed.replace(_STRUCTS, _declared(program, own), 1) if structs else preprocessed


def _caller(number: int, entry: str, pointers: int) -> str:
    """An entry named abs or min has no one address, but a call finds it."""
    names = [f"ascops_{at}" for at in range(pointers)]
    parameters = ", ".join(f"GM_ADDR {name}" for name in names)
    body = f"using namespace AscendC; {entry}({', '.join(names)});"  # Some entries stand in it.
    return f"void ascops_call_{number}({parameters}) {{ {body} }} "


def _declared(program: Program, own: bytes) -> bytes:
    """On one line. They hold each other even where the kernel has a twin of one."""
    defined = set(_DEFINED_TYPE.findall(own))
    types = " ".join(declaration for _, declaration in program.structs)
    names = (name for name, _ in program.structs if name.encode() not in defined)
    visible = " ".join(f"using ascops::tiling::{name};" for name in names)
    return " ".join(f"namespace ascops::tiling {{ {types} }} {visible}".split()).encode()


def build(
    source: Path, preprocessed: bytes, entries: int, more_options: Sequence[str] = ()
) -> list[Compiled]:
    code, options = rewrite(preprocessed)
    options += tuple(more_options)
    if b"__tsan_volatile_read" in code:  # A SIMT thread's volatile load goes past its cache.
        options += _CLANG_VOLATILE if b"clang" in compiler().identity else _GCC_VOLATILE
    # One entry's need of plain integers must not cost the others a check.
    path = compiler().library(source, code, options, may_unwatch=entries == 1)
    return [_open(path, number) for number in range(entries)]


@functools.cache
def _open(path: Path, number: int) -> Compiled:
    library, parameters = _runtime.load(os.fsencode(path), f"ascops_checked_entry_{number}")
    return Compiled(path, library, tuple(Parameter(_DTYPES[t], p, n) for t, p, n in parameters))


def _version(path: bytes) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path would double the cost of a small launch)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
