"""Hold kernels to what a card's compiler takes: device C++, and the documented AscendC names."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from lint_cpp import without_comments
from members import ROOT

_INCLUDE = ROOT / "sdk/include"
_NAMES = Path(__file__).with_name("ascendc_names.txt")
_CHIPS = _INCLUDE / "ascops/cube/chips.h"
"""It may ask what it is built for, since the two chips declare different cube calls."""
_HINTS = _INCLUDE / "ascops/hints.h"
"""Where the kernel library meets the CPU's headers, behind a test that a chip fails."""
_DIRECTIVE = re.compile(r"^#.*", re.MULTILINE)
_CXX = {"sizeof", "static_assert", "decltype", "int32_t", "uint32_t"}
_HEADER = re.compile(r'^#\s*include\s*([<"])(.*)[>"]', re.MULTILINE)
_SCOPE = re.compile(r"#.*|(?P<ours>namespace ascops(::\w+)* \{)|[{}]|[^\s{}][^\n{}]*")
_RULES = {
    r"\bstd\s*::": "device code has no standard library",
    r"\bdouble\b": "a vector core has no double",
    r"(?<![\w.])((\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+|0x[\da-f.]+p[-+]?\d+)(?![\w.])": (
        "this literal is a double; end it in f"
    ),
    r"\b(virtual|new|(?<!= )delete|malloc|throw|try|typeid|dynamic_cast|asm|thread_local)\b": (
        "device code has no such feature"
    ),
    r"(?<![\w\])])(?<!auto )\[[&=]?[\w&, ]*\]\s*[({]": "lambdas are not documented for device code",
    r"^#\s*(if|ifdef|ifndef|elif)\b": "a kernel is one source for every back end",
    r"\b(engine|simd|checker|detail)\s*::|\bASCOPS_(?!EXPECT\b|JOINED\b|UNROLLED\b)\w+": (
        "only our headers define this"
    ),
    r"^using namespace (?!AscendC\b)\w+": "the next kernel of a shared file would get these names",
    r"\bTQue\s*<[\w\s:]*\bVECCALC\b": "the docs allow no such queue; use a TBuf",
    r"(?<!__ )(?<!\) )\binline\b(?! constexpr)": "mark the function __aicore__ or __simt_callee__",
}
# The ways in which a kernel's own sources introduce a name.
_DEFINITION = re.compile(
    r"(?:\b(?:struct|class|typename(?:\.\.\.)?|using|namespace|enum(?: class)?)|#define)"
    r"\s+(?:\[\[\w+\]\]\s+)?(?!AscendC)(\w+)(?!\w|::)"
    r"|\b(?:inline|__aicore__|__global__|constexpr)\b[^;{}=]*?\b(\w+)"
    r"\s*(?=\((?:[^()]|\([^()]*\))*\)\s*(?:const\s*)?[{:])"
)

_CALLEE = re.compile(
    r"(?:\btemplate\s*<(?P<template>[^;{}]*?)>\s*)?(?:__attribute__\(\(.*?\)\)\s*)?"
    r"\b__simt_callee__(?P<result>[^(]*?)(?P<name>\w+)\s*\((?P<parameters>(?:[^()]|\([^()]*\))*)\)"
)
_QUALIFIER = re.compile(r"\b(inline|static|constexpr|const|volatile|__gm__|__ubuf__)\b")
_BUILT_IN = re.compile(
    r"void|bool|GM_ADDR|u?int(8|16|32|64)_t|bfloat16(x2)?_t|unsigned"
    r"|(half|float|u?(char|short|int|long|longlong))[24]?"
)


def kernel_files() -> list[Path]:
    """Every kernel.cpp, and all headers of the packages and of the shared helpers."""
    patterns = ("ops/*/src/**/kernel.cpp", "ops/*/src/**/*.h", "devkit/src/**/kernel.cpp.in")
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    return sorted({*files, *_INCLUDE.glob("ascops/**/*.h")} - {_HINTS})


def hint_names(hints: str) -> set[str]:
    """What hints.h declares for the drivers alone. A precondition is for anyone."""
    code = without_comments(hints)
    functions = re.findall(r"^(?:inline|__aicore__) [^(]*?(\w+)\(", code, re.MULTILINE)
    others = re.findall(r"^(?:struct|#define) (\w+)", code, re.MULTILINE)
    constants = re.findall(r"\b(k\w+) =", " ".join(re.findall(r"\nconstexpr .*", code)))
    return {*functions, *others, *constants} - {"ASCOPS_EXPECT"}


def outside_namespace(code: str) -> Iterator[re.Match[str]]:
    """Each piece of code that does not stand in `namespace ascops`."""
    depth = 0
    for match in _SCOPE.finditer(code):
        if depth == 0 and not match["ours"] and match[0][0] != "#":
            yield match
        depth += match[0].count("{") - match[0].count("}")


def callee_faults(code: str, pointers: set[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Each result or parameter of a __simt_callee__ that is neither built in nor a pointer.

    `pointers` are aliases of pointer types. A template's own types are taken on trust.
    """
    for match in _CALLEE.finditer(code):
        allowed = pointers | set(
            re.findall(r"\b(?:typename|class)\s+(\w+)", match["template"] or "")
        )
        for declared in (match["result"], *match["parameters"].split(",")):
            words = re.findall(r"\w+", _QUALIFIER.sub("", declared))
            plain = not words or words[0] in allowed or _BUILT_IN.fullmatch(words[0])
            if "&" in declared or not (plain or "*" in declared):
                yield match, " ".join(_QUALIFIER.sub("", declared).split())


def foreign_names(code: str, own: set[str], functions: set[str]) -> Iterator[re.Match[str]]:
    """Names that must come from the toolkit: capitalised, reserved, or one of SIMT's functions."""
    for match in re.finditer(r"\b[A-Za-z_]\w*", code):
        name, called = match[0], code[match.end() : match.end() + 1] in "(<"
        if name not in own and (
            name[0].isupper() or name[:2] == "__" or (called and name in functions)
        ):
            yield match


def findings(files: list[Path]) -> Iterator[tuple[Path, int, str]]:
    texts = {file: file.read_text(encoding="utf-8").replace("${name}", "Op") for file in files}
    codes = {file: without_comments(text) for file, text in texts.items()}
    hints = _HINTS.read_text(encoding="utf-8") if _HINTS.exists() else ""
    for_drivers = hint_names(hints)
    own = {a or b for code in (*codes.values(), hints) for a, b in _DEFINITION.findall(code)}
    simt = " ".join(file.read_text(encoding="utf-8") for file in _INCLUDE.glob("simt_api/*.h"))
    functions = set(re.findall(r"\b([a-z]\w+)(?=[(,])", without_comments(simt))) - _CXX
    # A name that is also used without a call is a variable, which may be initialised with one.
    functions -= set(re.findall(r"\b\w+\b(?![(<])", " ".join(codes.values())))
    documented = set(re.sub("#.*", "", _NAMES.read_text(encoding="utf-8")).split())
    pointers = set(re.findall(r"\busing (\w+) =[^;]*\*", " ".join(codes.values())))

    for file, code in codes.items():
        if file == _CHIPS:
            code, texts[file] = _DIRECTIVE.sub("", code), ""
        for match in _HEADER.finditer(texts[file]):
            vendors = re.fullmatch(
                r"kernel_operator(_list_tensor_intf)?\.h|(simt_api|ascops)/[\w/]+\.h", match[2]
            )
            if match[1] == "<" or not (vendors or (file.parent / match[2]).is_file()):
                yield file, _line(match), f"{match[2]} is not a header that a kernel may include"
        for pattern, rule in _RULES.items():
            for match in re.finditer(pattern, code, re.MULTILINE):
                yield file, _line(match), f"{match[0]}: {rule}"
        for match in re.finditer(r"\w+", "" if file.is_relative_to(_INCLUDE) else code):
            if match[0] in for_drivers:
                yield file, _line(match), f"{match[0]}: a hint for a CPU belongs in a driver"
        if stray := next(outside_namespace(code), None):
            yield file, _line(stray), "put this in namespace ascops: the toolkit takes global names"
        for match, declared in callee_faults(code, pointers):
            rule = "a __simt_callee__ takes and gives only built-in types and pointers"
            yield file, _line(match), f"{declared}, in {match['name']}: {rule}"
        for match in foreign_names(code, own, functions):
            if match[0] not in documented:
                yield (
                    file,
                    _line(match),
                    f"{match[0]} is not in {_NAMES.name}; add it if the API docs have it",
                )


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def main() -> int:
    found = sorted(findings(kernel_files()))
    for file, line, message in found:
        print(f"{file.relative_to(ROOT)}:{line}: {message}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
