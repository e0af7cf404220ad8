"""The installed CANN toolkit's compiler."""

import ctypes
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from ascops import BackendError, KernelError, Launch, Program
from ascops_devkit._compile_cache import cached
from ascops_devkit._sdk import INCLUDE

_HELPERS = INCLUDE / "ascops"
_INCLUDED = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Toolkit:
    def __init__(self) -> None:
        home, compiler = os.environ.get("ASCEND_HOME_PATH"), shutil.which("bisheng")
        if not home or not compiler:
            missing = "bisheng is not on PATH" if home else "ASCEND_HOME_PATH is not set"
            raise BackendError(
                f"the npu back end needs the CANN toolkit, and {missing}: "
                f"install the toolkit and source its set_env.sh"
            )
        self._home, self._compiler = Path(home).resolve(), Path(compiler).absolute()

    def runtime(self) -> ctypes.CDLL:
        """acl.asc, and through it the libraries of ACL."""
        source = Path(__file__).with_name("acl.asc")
        folders = (f"-I{self._home / 'include'}", f"-L{self._home / 'lib64'}")
        # It has no device code, so any architecture will do; the compiler insists on one.
        flags = ("--npu-arch=dav-2201", *folders, "-ltiling_api", "-lplatform")
        return self._library(source, source.read_bytes(), flags, ())

    def kernel(self, launch: Launch, arch: int) -> ctypes.CDLL:
        """A library whose `ascops_launch` puts the launch's kernel on a stream."""
        if launch.key:
            raise BackendError(
                f"a launch with <<<>>> cannot carry a tiling key: {launch.kernel}'s is {launch.key}"
            )
        program, tiling = launch.program, launch.tiling
        if program.structs or launch.takes_turns:
            raise BackendError(f"{launch.kernel} is a project's: its own build runs it on a card")
        arguments = [f"buffers[{i}]" for i in range(len(launch.args) + isinstance(tiling, bytes))]
        struct = "void"
        if not isinstance(tiling, bytes | None):
            struct = tiling.struct
            arguments.append("*tiling")
        # The toolkit's headers come before the macros, which may have names that would break them.
        defines = "".join(f"#define {name} {text}\n" for name, text in program.defines)
        code = (
            f'#include "kernel_operator.h"\n{defines}'
            f"#include {json.dumps(str(program.source.absolute()), ensure_ascii=False)}\n"
            "namespace ascops {\n"
            f'extern "C" void ascops_launch(uint32_t cores, uint32_t ub_bytes, void* stream,\n'
            f"                              uint8_t** buffers, {struct}* tiling) {{\n"
            f"  {program.entry}<<<cores, ub_bytes, stream>>>({', '.join(arguments)});\n}}\n}}\n"
        )
        flags = (
            f"--npu-arch=dav-{arch}",
            f"--cce-auto-sync={'on' if program.auto_sync else 'off'}",
            "-O2",
            *(f"-I{folder.absolute()}" for folder in program.include_dirs),
        )
        files = [*_with_includes(program), *sorted(_HELPERS.rglob("*.h"))]
        return self._library(program.source, code.encode(), flags, files)

    def _library(
        self, what: Path, code: bytes, flags: Sequence[str], files: Iterable[Path]
    ) -> ctypes.CDLL:
        def build(path: Path) -> None:
            source = path.with_suffix(".asc")
            source.write_bytes(code)
            # Our kernels' helpers, but not our kernel_operator.h, which lies beside them.
            shutil.copytree(_HELPERS, path.with_name(_HELPERS.name))
            options = ("-shared", "-fPIC", f"-I{path.parent}", *flags)
            done = subprocess.run(
                [self._compiler, source, "-o", path, *options],
                capture_output=True,
                errors="replace",
            )
            if done.returncode:
                raise KernelError(f"{what} does not compile:\n{done.stdout}{done.stderr}".rstrip())

        installed = self._compiler.stat()
        toolkit = (self._home, self._compiler, installed.st_mtime_ns, installed.st_size, flags)
        key = [repr(toolkit).encode(), code, *(file.read_bytes() for file in files)]
        library = cached(key, build)
        try:
            return ctypes.CDLL(str(library))
        except OSError as error:
            raise BackendError(
                f"the toolkit's libraries did not load; they need the card's driver, and the "
                f"toolkit's set_env.sh: {error}"
            ) from None


def _with_includes(program: Program) -> list[Path]:
    """Its source, and all that this includes from its own folder or from `include_dirs`."""
    files = [program.source.resolve()]
    for file in files:
        for name in _INCLUDED.findall(file.read_bytes()):
            for folder in (file.parent, *program.include_dirs):
                header = (folder / os.fsdecode(name)).resolve()
                if header.is_file() and header not in files:
                    files.append(header)
    return files
