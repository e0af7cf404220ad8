"""The system's C++ compiler, set up to build a kernel for the checker."""

import functools
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascops import BackendError, KernelError
from ascops_devkit._compile_cache import cached
from ascops_devkit._errors import KernelBuildError
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker import _spellings
from ascops_devkit.checker._absent import explain

_FLAGS = (
    *("-std=c++17", "-O1", "-g1", "-fPIC", "-w", "-Wno-narrowing", "-fdiagnostics-color=never"),
    *("-fvisibility=hidden", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"),
    *("-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-U_FORTIFY_SOURCE"),
    # Findings get their lines from frame pointers, and a fatal one is thrown through the kernel.
    *("-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-funwind-tables"),
    "-fstack-clash-protection",
    # Every load, store and memcpy becomes a call of a hook in model/entry.h.
    *("-fsanitize=thread", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset"),
    # These call the handlers in checker/undefined.h.
    "-fsanitize=signed-integer-overflow,shift",
)
_GCC_FLAGS = (
    "--param=tsan-instrument-func-entry-exit=0",
    "-fno-inline-functions-called-once",
    # Or a struct that a call takes from memory, or returns straight into it, gets no hook.
    "-fno-elide-constructors",
    "-fmax-errors=5",
    # g++ does not hide a template's `inline const`, and would have every kernel share the first's.
    "-fno-gnu-unique",
    "-fsanitize=bounds-strict",  # Plain `bounds` leaves out an array that ends a struct.
)
_CLANG_FLAGS = (
    *(
        "-mllvm",
        "-tsan-instrument-func-entry-exit=0",
        "-mllvm",
        "-tsan-instrument-read-before-write",
    ),
    # Merged calls would lose their lines, and addr2line misreads clang's DWARF 5.
    *("-mllvm", "-simplifycfg-hoist-common=false", "-mllvm", "-simplifycfg-sink-common=false"),
    *("-mllvm", "-enable-tail-merge=false", "-gdwarf-4", "-gline-tables-only", "-gdwarf-aranges"),
    *("-fno-vectorize", "-fno-slp-vectorize", "-ferror-limit=5"),
    "-fsanitize=array-bounds,unsigned-integer-overflow,implicit-integer-truncation",
)
# Linked without -fsanitize, so that the sanitizer's own library stays out.
_LINK_FLAGS = (
    "-shared",
    "-Wl,--gc-sections",
    "-Wl,-z,defs,--as-needed,--wrap=memcpy,--wrap=memmove,--wrap=memset",
)
_PLAIN_INTEGERS = (b"kWatchesIntegers = kOn", b"kWatchesIntegers = false")
_CONFIGS_BY_VALUE = (b"using Fixed = const T&;", b"using Fixed = T;")


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    identity: bytes
    """Its version and target."""

    @property
    def flags(self) -> tuple[str, ...]:
        return _FLAGS + (_CLANG_FLAGS if b"clang" in self.identity else _GCC_FLAGS) + debug_flags()

    def preprocess(self, what: Path, code: str, options: Sequence[str]) -> bytes:
        """`code` with every header and macro expanded, and marked with the lines it came from."""
        folder = _spellings.folder()
        supplied: set[str | None] = {None}
        while True:
            # A cache that is no folder would be reported as the kernel's fault.
            spelt = ("-idirafter", str(folder)) * os.access(folder, os.X_OK)
            arguments = [*self.flags, *options, f"-I{INCLUDE}", *spelt, "-E", "-x", "c++", "-"]
            try:
                return self.run(what, arguments, os.fsencode(code))
            except KernelError as error:
                if (header := _spellings.supply(str(error))) in supplied:
                    raise
                supplied.add(header)

    def library(
        self, what: Path, preprocessed: bytes, options: Sequence[str], *, may_unwatch: bool
    ) -> Path:
        """The shared library of that code. It needs no other file, so it is its own cache key.

        With `may_unwatch`, code that does not compile with watched integers gets plain ones.
        """

        def build(path: Path) -> None:
            unlinked = str(path.with_suffix(".o"))
            language = ("-x", "c++-cpp-output")
            arguments = [*self.flags, *options, "-c", *language, "-", "-o", unlinked]
            try:
                self._compile(what, arguments, preprocessed)
            except KernelError:  # See model/narrow.h.
                if not may_unwatch:
                    raise
                self._compile(what, arguments, preprocessed.replace(*_PLAIN_INTEGERS, 1))
            self.run(what, [unlinked, *_LINK_FLAGS, "-o", str(path)])

        flags = os.fsencode(" ".join((*self.command, *self.flags, *options, *_LINK_FLAGS)))
        return cached([self.identity, flags, preprocessed], build)

    def _compile(self, what: Path, arguments: Sequence[str], code: bytes) -> None:
        try:
            self.run(what, arguments, code)
        except KernelError as error:  # See types/traits.h.
            if "internal compiler error" not in str(error):
                raise
            newer = [*arguments, "-std=c++20", "-fno-char8_t"]
            self.run(what, newer, code.replace(*_CONFIGS_BY_VALUE, 1))

    def run(self, what: Path, arguments: Sequence[str], code: bytes = b"") -> bytes:
        # The working directory would otherwise enter the output, and so the key.
        done = subprocess.run([*self.command, *arguments], input=code, capture_output=True, cwd="/")
        if done.returncode:
            message = explain(done.stderr.decode(errors="replace").rstrip())
            raise KernelBuildError(f"{what} does not compile:\n{message}")
        return done.stdout


def debug_flags() -> tuple[str, ...]:
    """With ASCOPS_DEBUG set, what lets a debugger follow every line and show every variable."""
    return ("-O0", "-g2") if os.environ.get("ASCOPS_DEBUG", "0") not in ("", "0") else ()


def compiler() -> Compiler:
    """The one that CXX names, or c++."""
    return _compiler(os.environ.get("CXX", "").strip() or "c++")


@functools.cache
def _compiler(name: str) -> Compiler:
    program, *options = shlex.split(name)
    found = shutil.which(program)
    if not found:
        raise BackendError(
            f"the checker compiles kernels, and there is no {program}: install g++ "
            f"(`apt install g++` or `dnf install gcc-c++`), or set CXX to a C++17 compiler"
        )
    command = (str(Path(found).absolute()), *options)
    return Compiler(command, subprocess.run([*command, "-v"], capture_output=True).stderr)
