"""Builds a program twice: its host code as an executable, and its kernels for the checker."""

import dataclasses
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascops import BackendError, KernelError, Platform, Program
from ascops_devkit._compile_cache import cached
from ascops_devkit._sdk import INCLUDE
from ascops_devkit.checker import _program
from ascops_devkit.checker._code import Code
from ascops_devkit.checker._compiler import compiler, debug_flags
from ascops_devkit.checker._program import Compiled, preprocess
from ascops_devkit.program._sides import KERNEL_MARK, device_side, host_side

_HERE = Path(__file__).resolve().parent
_PRELUDE = ("-include", str(INCLUDE / "checker" / "program.h"))
# Searched last, so that a program's own file of such a name wins.
_FOLDERS = tuple(
    f"-idirafter{folder}"
    for folder in (
        _HERE / "include",
        _HERE.parent / "project/host/include",
        INCLUDE / "checker/host",
    )
)
# What undoes the flags that kernels are preprocessed with.
_HOST_SIDE = ("-DASCOPS_HOST_SIDE", "-fexceptions", "-frtti", "-fno-sanitize=all", "-O0")
_FLAGS = (
    *("-std=c++17", "-pthread", "-w", "-Wno-narrowing", "-fdiagnostics-color=never"),
    *("-ffp-contract=off", "-fno-strict-aliasing"),
)
# A fixed place makes a return address one that addr2line takes. Unused kernels are left out.
_EXECUTABLE = (
    *("-O0", "-g1", "-gdwarf-4", "-fno-pie", "-no-pie"),
    *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections,--no-as-needed"),
)
_DIALECT = re.compile(rb"<<<|\b__(?:global|aicore)__\b|\bkernel_operator\.h")
_KERNEL = re.compile(rf"^([0-9a-f]+) \w (.*)::{KERNEL_MARK}$", re.MULTILINE)


@dataclass(frozen=True)
class Kernel:
    program: Program
    compiled: Compiled


@dataclass(frozen=True)
class Built:
    host: Path
    platform: Platform
    kernels: Mapping[int, Kernel]
    """By the address that each one's stub passes."""


def build(program: Program, sources: Sequence[Path], chips: Sequence[Platform]) -> Built:
    """For the first chip that its kernels build for. The AscendC sources make one unit."""
    dialect = [s for s in sources if s.suffix == ".asc" or _DIALECT.search(s.read_bytes())]
    first, *others = dialect or sources[:1]
    unit = dataclasses.replace(program, source=first)
    codes = [
        host_side(preprocess(unit, [], 0, (*_HOST_SIDE, *_PRELUDE, *_FOLDERS), others=others)),
        *(_plain(program, each) for each in sources if each not in (first, *others)),
    ]
    host = _link(program.source, codes, (*_EXECUTABLE, *debug_flags()), [str(_acl())])
    if not os.access(host, os.X_OK):
        host.chmod(host.stat().st_mode | 0o100)
    signatures, errors = _signatures(host), []
    for chip in chips:
        try:
            return Built(host, chip, _kernels(unit, others, signatures, chip.arch))
        except KernelError as error:
            errors.append(error)
    raise errors[0]


def _plain(program: Program, source: Path) -> bytes:
    defines = "".join(f"#define {name} {text}\n" for name, text in program.defines)
    options = (*_HOST_SIDE, *(f"-I{each}" for each in program.include_dirs), *_FOLDERS)
    return compiler().preprocess(source, f'{defines}#include "{source}"\n', options)


def _signatures(host: Path) -> dict[int, str]:
    """Of each kernel that the host code can launch, as C++ writes them."""
    try:
        symbols = subprocess.run(["nm", "--demangle", host], capture_output=True, text=True).stdout
    except FileNotFoundError:
        raise BackendError("a program's kernels are listed by nm: install binutils") from None
    found = sorted(_KERNEL.findall(symbols.replace("(anonymous namespace)::", "")))
    return {int(address, 16): signature for address, signature in found}


def _kernels(
    unit: Program, others: Sequence[Path], signatures: Mapping[int, str], arch: int
) -> dict[int, Kernel]:
    parts = list(map(_split, signatures.values()))
    # The cast picks a kernel from its overloads, such as the C library's `select` or `abs`.
    entries = [
        f"*static_cast<void (*){parameters}>(::{name})" if parameters else f"::{name}"
        for name, parameters in parts
    ]
    names = [name for name, _ in parts]
    built = _compile(unit, others, entries, names, arch) if entries else []
    return {
        address: Kernel(dataclasses.replace(unit, entry=name), compiled)
        for address, name, compiled in zip(signatures, names, built, strict=True)
    }


def _split(signature: str) -> tuple[str, str]:
    """The name, and the parameters in their parentheses. An `extern "C"` kernel shows none."""
    depth = 0
    for at in reversed(range(len(signature) if signature.endswith(")") else 0)):
        depth += (signature[at] == ")") - (signature[at] == "(")
        if depth == 0:
            return signature[:at].removeprefix("void "), signature[at:]
    return signature, ""


def _compile(
    unit: Program, others: Sequence[Path], entries: Sequence[str], names: Sequence[str], arch: int
) -> list[Compiled]:
    def expand(chosen: Sequence[str], more: Sequence[str]) -> bytes:
        options = (*more, *_PRELUDE, *_FOLDERS)
        return device_side(preprocess(unit, chosen, arch, options, takes_shape=True, others=others))

    def make(chosen: Sequence[str], code: bytes) -> list[Compiled]:
        return _program.build(unit.source, code, len(chosen))

    code = expand(entries, ())
    # The runtime knows of asc_dcci_ calls for a whole library, and must for each entry.
    if len(entries) == 1 or b"asc_dcci_" not in Code(code).own:
        try:
            return _program.build_sides(unit, entries, code, expand, make, names)
        except KernelError:  # Alone, a kernel may still compile with plain integers.
            if len(entries) == 1:
                raise
    return [_compile(unit, others, [e], [n], arch)[0] for e, n in zip(entries, names, strict=True)]


def _acl() -> Path:
    folder, flags = _HERE / "acl", ("-O1", "-fPIC")
    sources = "".join(f'#include "{path}"\n' for path in sorted(folder.glob("*.cpp")))
    arguments = [*_FLAGS, *flags, f"-I{INCLUDE}", *_FOLDERS, "-E", "-x", "c++", "-"]
    code = compiler().run(folder, arguments, os.fsencode(sources))
    return _link(folder, [code], (*flags, "-shared"), [])


def _link(what: Path, codes: Sequence[bytes], flags: Sequence[str], uses: Sequence[str]) -> Path:
    tool = compiler()

    def link(path: Path) -> None:
        units = [path.with_name(f"{number}.ii") for number in range(len(codes))]
        for unit, code in zip(units, codes, strict=True):
            unit.write_bytes(code)
        tool.run(what, [*_FLAGS, *flags, *map(str, units), *uses, "-o", str(path)])

    command = os.fsencode(" ".join((*tool.command, *_FLAGS, *flags, *uses)))
    return cached([tool.identity, command, *codes], link)
