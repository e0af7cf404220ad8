"""Check the format of all C and C++, the headers' layers, and that kernels use C-style SIMT."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from members import ROOT

_SUFFIXES = {".c", ".cc", ".cpp", ".h", ".hpp", ".asc", ".inc"}
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_QUOTED_INCLUDE = re.compile(r'^#\s*include\s*"(.*)"', re.MULTILINE)
_HEADERS = Path("sdk/include")
# From the bottom up. A header includes those of its own layer and of the layers below it.
_LAYERS = (
    {"types"},
    {"engine"},
    {"model"},
    {
        "ascendc",
        "kernel_operator.h",
        "kernel_operator_list_tensor_intf.h",
        "kernel_tiling",
        "reg",
        "simt_api",
    },
    {"highlevel", "lib"},
    {"checker"},
    {"ascops"},
)
_OLD_SIMT = re.compile(r"\bSimt\b(?:\s*::\s*(\w+))?")
_REPLACEMENTS = {
    "VF_CALL": "asc_vf_call",
    "Dim3": "dim3",
    "GetThreadIdx": "threadIdx",
    "GetThreadNum": "blockDim",
    "GetBlockIdx": "blockIdx.x",
    "GetBlockNum": "gridDim.x",
    "ThreadBarrier": "asc_syncthreads",
    "ThreadFence": "asc_threadfence",
    "Abs": "fabsf",
    "Max": "fmaxf, or max for integers",
    "Min": "fminf, or min for integers",
    "IsNan": "isnan",
    "IsInf": "isinf",
    "IsFinite": "isfinite",
    "MulHi": "__umulhi or __mulhi",
    "UintDiv": "the / operator",
} | {
    name: f"{name.lower()}f"
    for name in ("Exp", "Log", "Log1p", "Sqrt", "Rsqrt", "Pow", "Floor", "Tanh", "Erf", "Fma")
}


def without_comments(source: str) -> str:
    """The code, less its comments and strings, with every line where it was."""
    return _COMMENT_OR_STRING.sub(lambda match: " " + "\n" * match[0].count("\n"), source)


def old_simt_names(source: str) -> Iterator[tuple[int, str]]:
    """The line and the advice for each use of the `Simt` namespace."""
    code = without_comments(source)
    for match in _OLD_SIMT.finditer(code):
        old = f"Simt::{match[1]}" if match[1] else "namespace Simt"
        line = code.count("\n", 0, match.start()) + 1
        yield line, f"{old} is the older SIMT interface: use {_replacement(match[1] or '')}"


def _replacement(name: str) -> str:
    if family := re.fullmatch(r"(Atomic\w+)|Warp(\w+)Sync", name):
        return "asc" + re.sub("[A-Z]", r"_\g<0>", family[1] or family[2]).lower()
    return _REPLACEMENTS.get(name, "the C-style names of simt_api/asc_simt.h")


def layer_faults(header: Path, source: str) -> Iterator[tuple[int, str]]:
    """The line and the rule for each include that reaches upwards. `header` is as included."""
    heights = {name: height for height, layer in enumerate(_LAYERS) for name in layer}
    own = header.parts[0]
    if own not in heights:
        yield 1, f"{own} is in no layer: give it one in tools/lint_cpp.py"
        return
    for match in _QUOTED_INCLUDE.finditer(source):
        if heights.get(Path(match[1]).parts[0], len(_LAYERS)) > heights[own]:
            line = source.count("\n", 0, match.start()) + 1
            yield line, f"{own} may include only its own layer and those below: {match[1]} is not"


def _faults(file: Path) -> Iterator[tuple[int, str]]:
    source = (ROOT / file).read_text(encoding="utf-8")
    if file.parts[0] == "ops":
        yield from old_simt_names(source)
    elif file.is_relative_to(_HEADERS):
        yield from layer_faults(file.relative_to(_HEADERS), source)


def _sources(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        generated = path.name in ("build", "dist") or (path / "pyvenv.cfg").exists()
        if generated or path.is_symlink() or path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _sources(path)
        elif path.suffix in _SUFFIXES:
            yield path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat the files in place")
    options = ["-i"] if parser.parse_args().fix else ["--dry-run", "--Werror"]
    files = [path.relative_to(ROOT) for path in _sources(ROOT)]
    findings = [f"{file}:{line}: {advice}" for file in files for line, advice in _faults(file)]
    for finding in findings:
        print(finding, flush=True)
    status = subprocess.call(["clang-format", *options, *files], cwd=ROOT, stdin=subprocess.DEVNULL)
    return 1 if findings or status else 0


if __name__ == "__main__":
    sys.exit(main())
