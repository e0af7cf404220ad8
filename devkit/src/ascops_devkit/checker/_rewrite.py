"""What macros cannot express, done on preprocessed code. sdk/include/checker/rewritten.h has the
functions that the new code calls."""

import re

from ascops_devkit._errors import KernelBuildError
from ascops_devkit.checker._code import Code

_OURS = b"ascops::checker::"
_HOST_CALL = re.compile(rb"<<<|\bacl(?:rt)?[A-Z]\w*\s*\(|\bplatform_ascendc\s*::|\b(?:throw|try)\b")
_MAIN = re.compile(rb"\bmain\s*\(")
_QUALIFIER = re.compile(rb"\b(?:__launch_bounds__\s*(?=\()|__simd_vf__\b)")
_NAME = re.compile(rb"\bvoid\s+(?:[\w<>, ]+::)*(\w+)\s*(?=\()")
_WARP_CALL = re.compile(
    rb"\b(?:asc_(?:shfl\w*|reduce_(?:add|max|min)|ballot|all|any|activemask)"
    rb"|Warp(?:Shfl\w*Sync|Reduce\w+Sync|AllSync|AnySync|BallotSync|ActiveMask))\b"
)
_LOOP = re.compile(rb"\b(for|while)\s*\(")

_ATTRIBUTE = re.compile(
    rb"\b(?:alignas|__align__|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
)
_TYPE = rb"(?:[\w\s:]|<[^;()]*?>)*?"
_DECLARATOR = re.compile(rb"(\w+)\s*((?:\[(?:[^\[\]]|\[[^\]]*\])*\]\s*)*)")
_UB_VARIABLES = re.compile(
    rb"(?P<type>%s\b__ubuf__\b%s)\b(?P<names>%s(?:,\s*%s)*)(?P<rest>[={,].*)?"
    % (_TYPE, _TYPE, _DECLARATOR.pattern, _DECLARATOR.pattern),
    re.DOTALL,
)


def rewrite(text: bytes) -> tuple[bytes, list[str]]:
    """The code to compile, and the options that it needs."""
    code, options = Code(text), []
    if _drop_host_code(code):
        code = Code(code.edited())
        # So that the linker drops the host code's helpers too, with the symbols that they lack.
        options += ["-ffunction-sections", "-fdata-sections"]
    _move_qualifiers(code)
    _share_ub_variables(code)
    if _WARP_CALL.search(code.own):
        _mark_laps(code)
        # Lanes meet by their place in the code, which optimisation would move or copy.
        options.append("-O0")
    return re.sub(rb"\b__ubuf__\b", b"", code.edited()), options


def _drop_host_code(code: Code) -> bool:
    """Empty main, and the functions that launch a kernel, call ACL or use exceptions."""
    dropped = False
    for body in code.bodies():
        head = code.own[code.statement_start(body.start - 1) : body.start]
        if _MAIN.search(head) or _HOST_CALL.search(code.own, body.start, body.stop):
            code.replace(body.start, body.stop, _OURS + b"HostCode();")
            dropped = True
    return dropped


def _move_qualifiers(code: Code) -> None:
    """No attribute does anything at run time, so each becomes its function's first statement."""
    moved = set()  # A declaration and its definition may both have one.
    for found in _QUALIFIER.finditer(code.own):
        if found[0] == b"__simd_vf__":
            end, statement = found.end(), b"VectorScope ascops_vector_scope;"
        else:
            end = code.next(found.end(), b")") + 1
            statement = b"threads().LaunchBound%s;" % _one_line(code.own[found.end() : end])
        code.replace(found.start(), end)
        if (body := _body(code, end)) is not None:
            moved.add((body, statement))
    for body, statement in moved:
        code.insert(body, _OURS + statement)


def _body(code: Code, start: int) -> int | None:
    """Where the body begins of the function being declared at `start`, even if it comes later."""
    end = code.next(start, b"{;")
    if code.own[end : end + 1] == b"{":
        return end + 1
    declared = _NAME.search(code.own, code.statement_start(start), end)
    for later in _NAME.finditer(code.own, end):
        if declared and later[1] == declared[1]:
            end = code.next(later.end(), b"{;")
            if code.own[end : end + 1] == b"{":
                return end + 1
    return None


def _share_ub_variables(code: Code) -> None:
    """`__ubuf__ T a[N];` is one array for the whole block, so it becomes a reference into UB."""
    for start in {
        code.statement_start(each.start()) for each in re.finditer(rb"\b__ubuf__\b", code.own)
    }:
        end = code.own.find(b";", start)
        found = _UB_VARIABLES.fullmatch(_ATTRIBUTE.sub(b"", code.own[start:end]))
        if not found or re.search(rb"\btypedef\b", found["type"]):
            continue
        if found["rest"] and b"[" not in found["names"] and found["rest"][:1] != b",":
            continue  # `__ubuf__ auto p = ...` is a pointer.
        if found["rest"] or not any(start in body for body in code.bodies()):
            raise KernelBuildError(
                f"{code.place(start)}: a __ubuf__ array is supported only inside a function, "
                f"with no initialiser and no pointer in its declaration"
            )
        element = re.sub(rb"\b(?:static|extern)\b", b"", found["type"])
        dynamic = re.search(rb"\bextern\b", found["type"])
        new = b""
        for name, extents in _DECLARATOR.findall(found["names"]):
            array, key = b"ascops_type_" + name, b"ascops_key_" + name
            source = b"DynamicUb<%s>()" % array if dynamic else b"StaticUb<%s>(&%s)" % (array, key)
            new += b"typedef %s %s%s; static char %s; " % (element, array, extents, key)
            new += b"auto& %s = %s%s;" % (name, _OURS, source)
        code.replace(start, end, _one_line(new))


def _mark_laps(code: Code) -> None:
    """Lanes wait for each other at the end of a lap, or one could reach a warp call a lap early."""
    lap = _OURS + b"EndLap()"
    for loop in _LOOP.finditer(code.own):
        close = code.next(loop.end() - 1, b")")
        if loop[1] == b"for":
            first = code.next(loop.end(), b";")
            second = code.next(first + 1, b";")
            if second < close:
                code.insert(close, b", " * bool(code.own[second + 1 : close].strip()) + lap)
        elif re.compile(rb"\s*;").match(code.own, close + 1):  # The end of a do loop.
            code.insert(loop.end(), lap + b", ")
        else:
            code.replace(loop.start(), loop.end(), b"for (;")
            code.insert(close, b"; " + lap)


def _one_line(text: bytes) -> bytes:
    return b" ".join(text.split())
