"""Build step: write the C++ file that exports the instantiations that a kernel source asks for.

Usage: instantiate.py KERNEL OUTPUT [PATTERN...]
The source asks in lines such as ``// Build: scale_{rows|segments}<FLOATS>``, which names six.
"""

import itertools
import json
import re
import sys
from pathlib import Path

SETS = {
    "FLOATS": ["float", "half", "bfloat16_t"],
    # Two arguments: the data's type, and that of weights or state, which is the same or float.
    "MIXED_FLOATS": [
        "float, float",
        "half, half",
        "half, float",
        "bfloat16_t, bfloat16_t",
        "bfloat16_t, float",
    ],
    "INDICES": ["int32_t", "int64_t"],
}
_SET = re.compile(rf"\b({'|'.join(SETS)})\b")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_REQUEST = re.compile(r"[ \t]*//\s*Build\s*:(.*)")
_INSTANTIATION = re.compile(r"\w+(<[-\w, ]+>)?")

_HEADERS = Path(__file__).resolve().parent / "include"
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_INCLUDE = re.compile(r'^\s*#\s*include\s*"(.*)"', re.MULTILINE)
_LOOSE_SPACE = re.compile(r"(?<!\w) | (?!\w)")
# The library's calls give no value, so one that is not qualified begins a statement. The Where
# that formulas return is the kernel library's.
_CALL = re.compile(r"(?:[;{})?]|(?<!:):|\belse |\breturn (?!Where))(?:\w*::)*(?=((\w+)[<(][^;]*))")
_QUALIFIED = re.compile(r"AscendC::(?=(\w[^;]*))")
_MIXED = re.compile(r"\b__mix__\s*\(\s*1\s*,\s*[12]\s*\)")
_SIDE = re.compile(r"\b(?:ASCEND_IS_\w+|g_coreType)\b")
_OWN_TYPE = re.compile(r"\b(?:struct|class|using) (\w+)[{:=]")


def high_level_headers(
    code: str, folders: tuple[str, ...] = ("ascendc/cube", "highlevel")
) -> list[str]:
    """Those that the code needs, by the patterns in their `// Calls:` and `// Names:` lines.

    They are left out of kernel_operator.h, since they would slow the build of every kernel.
    """
    code = _LOOSE_SPACE.sub("", " ".join(code.split()))
    own = set(_OWN_TYPE.findall(code))
    names = set(re.findall(r"(?:Pattern::)?\w+", code)) - own
    calls = {call for call, name in _CALL.findall(code) if name not in own}
    qualified = set(_QUALIFIED.findall(code))
    uses = {"Calls": calls | qualified, "Names": names | qualified}
    return [
        f"{folder}/{header.name}"
        for folder in folders
        for header in sorted((_HEADERS / folder).glob("*.h"))
        if any(
            any(map(re.compile(rf"(?:{'|'.join(patterns.split())})\b").match, uses[kind]))
            for kind, patterns in re.findall(r"// (Calls|Names):(.*)", header.read_text("utf-8"))
        )
    ]


def _with_own_headers(path: Path, seen: set[Path]) -> str:
    if path in seen or not path.is_file():
        return ""
    seen.add(path)
    code = _COMMENT.sub(" ", path.read_text(encoding="utf-8-sig", errors="replace"))
    headers = ((path.parent / name).resolve() for name in _INCLUDE.findall(code))
    return ";".join([code, *(_with_own_headers(header, seen) for header in headers)])


def expand(pattern: str) -> list[str]:
    """Every combination of its choices, each spelt as a launch spells it."""
    if choice := _CHOICE.search(pattern):
        options = choice[1].split("|")
    elif choice := _SET.search(pattern):
        options = SETS[choice[1]]
    else:
        return [re.sub(r"\s*([<>,])\s*", r"\1", pattern).replace(",", ", ").strip()]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [name for option in options for name in expand(before + option.strip() + after)]


def requested(kernel: Path) -> list[str]:
    names = []
    for number, line in enumerate(kernel.read_text(encoding="utf-8-sig").splitlines(), 1):
        if request := _REQUEST.fullmatch(line):
            names += expand(request[1])
            if not all(map(_INSTANTIATION.fullmatch, names)):
                raise ValueError(
                    f"{kernel}:{number}: error: a Build line must have one pattern, such as "
                    f"scale_{{rows|segments}}<FLOATS, int32_t>: it has {request[1].strip()!r}"
                )
    return list(dict.fromkeys(names))


def main(kernel: str, output: str, *patterns: str) -> None:
    path = Path(kernel).resolve()
    names = dict.fromkeys(itertools.chain(requested(path), *map(expand, patterns)))
    if not names:
        raise ValueError(f"{path}: error: name its entries in a line such as `// Build: f<FLOATS>`")
    source = json.dumps(str(path), ensure_ascii=False)
    rows = "".join(f'    {{"{name}", ascops::Entry<&{name}>()}},\n' for name in names)
    code = _with_own_headers(path, set())
    if found := _MIXED.search(code) or ("__cube__" in code and _SIDE.search(code)):
        raise ValueError(
            f"{path}: error: the cpu back end builds a source once, for one kind of core in each "
            f"entry, so it has no {found[0]} here: mark each entry __cube__ or __vector__"
        )
    headers = ["export.h", *high_level_headers(code)]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    table = re.sub(r"\W", "_", f"exported_{Path(output).stem}", flags=re.ASCII)
    Path(output).write_text(
        f"{includes}#include {source}\n\n"
        # From here an entry is found whether it stands in that namespace or in none.
        f"namespace ascops {{\nstatic const Exported {table}[] = {{\n{rows}}};\n}}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ValueError as error:
        sys.exit(str(error))
