"""From host sources to a program. Each object file is cached, whichever project it serves."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ascops import KernelError
from ascops_devkit._compile_cache import cached
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker._compiler import compiler
from ascops_devkit.project.host._absent import explain
from ascops_devkit.project.host._headers import FOLDER, HEADERS, KEY_CONSTANTS, write_spellings

_FLAGS = (
    *("-std=c++17", "-O0", "-g1", "-w", "-Wno-narrowing", "-fdiagnostics-color=never"),
    *("-fno-pie", "-ffunction-sections", "-ffp-contract=off"),
)
_GCC_FLAGS = ("-fmax-errors=5", "-fpch-preprocess")
_CLANG_FLAGS = ("-ferror-limit=5", "-gdwarf-4", "-gdwarf-aranges")  # For addr2line.
# Without PIE, the addresses of a crash are those of the file. What is never called may use
# names that nothing defines, as in the shared library that the vendor's build makes.
_LINK_FLAGS = ("-no-pie", "-pthread", "-Wl,--gc-sections")
_RUNTIME = FOLDER / "runtime"
_UNDEFINED = re.compile(r"undefined (?:reference to [`'](.*)'|symbol: (.*))")
# It names a file in the cache, and the next line names the source.
_OBJECT_LINE = re.compile(r"(?m)^.*\.so: in function .*\n")
_MESSAGE_LINES = 60

_shared: dict[tuple[object, ...], Path] = {}


@dataclass(frozen=True)
class Sources:
    own: Sequence[Path]
    include_dirs: Sequence[Path]
    defines: Mapping[str, str]
    spare: Sequence[Path]

    def build(self) -> Path:
        with (
            tempfile.TemporaryDirectory() as scratch,
            ThreadPoolExecutor(os.cpu_count()) as pool,
        ):
            compile_ = _Compile(Path(scratch), self.include_dirs, self.defines)
            runtime = pool.submit(_once, "runtime", compile_.runtime)
            objects = [*pool.map(compile_, self.own), runtime.result()]
            spare = [each for each in self.spare if each not in self.own]
            while True:
                try:
                    return _link(objects)
                except KernelError as error:
                    missing = {"".join(each) for each in _UNDEFINED.findall(str(error))}
                    objects += _defining(missing, spare, compile_, error)


class _Compile:
    def __init__(
        self, scratch: Path, include_dirs: Sequence[Path], defines: Mapping[str, str]
    ) -> None:
        self._scratch = scratch
        self._search = write_spellings(scratch, include_dirs)
        # They follow our headers, which a macro such as N or T would break.
        self._defines = "".join(f"#define {name} {text}\n" for name, text in defines.items())
        self._prelude = scratch / "prelude.h"
        self._prelude.write_bytes(b'#include "%s"\n' % bytes(HEADERS / "prelude.h"))
        self._precompiled = None if _is_clang() else _once("prelude", _precompile)
        if self._precompiled:
            self._prelude.with_suffix(".h.gch").symlink_to(self._precompiled)

    def __call__(self, source: Path) -> Path:
        code = self._preprocess(source, self._defines, self._search)
        return cached([*_identity(), code], lambda path: _compile(source, code, path))

    def runtime(self, path: Path) -> None:
        source = _RUNTIME / "main.cpp"
        _compile(
            source, self._preprocess(source, "", [f"-I{HEADERS.parent}", f"-I{INCLUDE}"]), path
        )

    def _preprocess(self, source: Path, defines: str, search: Sequence[str]) -> bytes:
        """The result needs no other file but the precompiled header, and so is a cache key."""
        text = f'#include "{self._prelude}"\n{defines}#include "{source}"\n'
        arguments = [*_flags(), *search, "-E", "-x", "c++", "-"]
        code = _run(f"{source} does not compile", arguments, os.fsencode(text))
        if self._precompiled:
            code = code.replace(bytes(self._prelude) + b".gch", bytes(self._precompiled))
        return code.replace(bytes(self._scratch), b"ascops")


def _once(name: str, build: Callable[[Path], None]) -> Path:
    """What depends on our own files alone. Checking it in the cache is slow, for its size."""
    key = (name, compiler(), os.environ.get("ASCOPS_CACHE_DIR"))
    try:
        os.utime(_shared[key])  # So that the cache keeps it.
    except (KeyError, OSError):
        prelude = (HEADERS / "prelude.h").read_text(encoding="utf-8")
        included = re.findall(r'#include "ascops_host/(.*)"', prelude)
        files = [HEADERS / each for each in ("prelude.h", *included)]
        if name == "runtime":
            files += [HEADERS / "log.h", HEADERS / "template_keys.h", *sorted(_RUNTIME.iterdir())]
            files.append(KEY_CONSTANTS)
        ours = [name.encode(), bytes(FOLDER), *(each.read_bytes() for each in files)]
        _shared[key] = cached([*_identity(), *ours], build)
    return _shared[key]


def _precompile(path: Path) -> None:
    source = HEADERS / "prelude.h"
    arguments = [*_flags(), f"-I{HEADERS.parent}", "-x", "c++-header", str(source)]
    _run(f"{source} does not compile", [*arguments, "-o", str(path)])


def _compile(source: Path, preprocessed: bytes, path: Path) -> None:
    arguments = [*_flags(), "-c", "-x", "c++-cpp-output", "-", "-o", str(path)]
    _run(f"{source} does not compile", arguments, preprocessed)


def _link(objects: Sequence[Path]) -> Path:
    def link(path: Path) -> None:
        _run("the host code does not link", [*map(str, objects), *_LINK_FLAGS, "-o", str(path)])

    inputs = [*_identity(), " ".join(_LINK_FLAGS).encode(), *map(bytes, objects)]
    program = cached(inputs, link)
    if not os.access(program, os.X_OK):
        program.chmod(0o700)
    return program


def _defining(
    missing: set[str], spare: list[Path], compile_: _Compile, failure: KernelError
) -> list[Path]:
    """The objects of spare sources that define any of the symbols. They are no longer spare."""
    objects, broken = [], []
    for source in list(spare):
        if not missing or not _seems_to_define(source, missing):
            continue
        try:
            compiled = compile_(source)
        except KernelError as error:  # Another may be the one that is needed.
            broken.append(error)
            continue
        command: list[str | Path] = ["nm", "--demangle", "--defined-only", "-g", compiled]
        table = subprocess.run(command, capture_output=True, check=True).stdout
        symbols = {line.split(" ", 2)[-1] for line in os.fsdecode(table).splitlines()}
        if symbols & missing:
            missing -= symbols
            objects.append(compiled)
            spare.remove(source)
    if not objects:
        raise broken[0] if broken else failure
    return objects


def _seems_to_define(source: Path, symbols: Collection[str]) -> bool:
    """Whether a symbol's own name stands in the file before a body or an initialiser."""
    text = source.read_text(encoding="utf-8", errors="replace")
    for symbol in symbols:
        plain = symbol.replace("[abi:cxx11]", "")
        while (shorter := re.sub(r"<[^<>]*>", "", plain)) != plain:
            plain = shorter
        if "::operator" in plain and re.search(r"::\s*operator\b", text):
            return True  # Its class may go by an alias there.
        *scopes, name = re.findall(r"\w+", plain.partition("(")[0])
        if not all(each in text for each in scopes[-1:] if each != "for"):
            continue
        body = r"\s*\((?:[^(){};]|\([^(){};]*\))*\)[\w\s]*(?::[^{};]*)?\{"
        if re.search(rf"\b{name}(?:{body}|::|[\[\]\w]*\s*[={{])", text):
            return True
    return False


def _is_clang() -> bool:
    return b"clang" in compiler().identity


def _flags() -> tuple[str, ...]:
    return _FLAGS + (_CLANG_FLAGS if _is_clang() else _GCC_FLAGS)


def _identity() -> list[bytes]:
    return [compiler().identity, os.fsencode(" ".join((*compiler().command, *_flags())))]


def _run(failure: str, arguments: Sequence[str], code: bytes = b"") -> bytes:
    # The working directory would otherwise enter the output, and so the key.
    done = subprocess.run(
        [*compiler().command, *arguments],
        input=code,
        capture_output=True,
        cwd="/",
        env=os.environ | {"LC_ALL": "C"},
    )
    if done.returncode:
        message = _OBJECT_LINE.sub("", done.stderr.decode(errors="replace"))
        lines = message.splitlines()[:_MESSAGE_LINES]
        raise KernelError(f"{failure}:\n" + explain("\n".join(lines)))
    return done.stdout
