"""Parts a preprocessed program into its host code and its kernels, as the vendor's compiler does.

A function is the device's if its head has a word that checker/program.h leaves in the code.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ascops import KernelError
from ascops_devkit.checker._code import Code

KERNEL_MARK = "ascops_kernel"
"""The name of a static variable in each kernel's stub."""

_SIDE = re.compile(rb"\b__(?:global|aicore|host)__\b")
_DEVICE = re.compile(rb"\b__(?:global|aicore|simd_vf)__\b")
_SCOPE = re.compile(rb"\s*(?:(?:inline\s+)?namespace\b[\w\s:]*|extern\s*)\{")
_DYNAMIC_UB = re.compile(rb"extern\b[^*]*\b__ubuf__\b[^*]*?(\w+)\s*\[\s*\]\s*")
_NEEDS_BODY = re.compile(rb"\b(?:constexpr|auto)\b")
_NOT_A_NAME = re.compile(
    rb"\b(?:const|volatile|struct|enum|class|typename|__restrict(?:__)?)\b|\w*\s*::\s*"
)
_TYPE_WORDS = rb"(?:bool|char|short|int|long|signed|unsigned|float|double)"
_NOT_CALLED = (b"__attribute__", b"__launch_bounds__", b"alignas", b"decltype", b"sizeof")


@dataclass(frozen=True)
class _Function:
    start: int
    head: bytes
    body: range


def host_side(text: bytes) -> bytes:
    """Device functions lose their bodies, and a kernel's passes its arguments on to a launch."""
    code = Code(text)
    for function in _functions(code):
        body = function.body
        if re.search(rb"\b__global__\b", function.head):
            mark, names = KERNEL_MARK.encode(), _name_parameters(code, function)
            call = b"::ascops::host::Call(%s);" % b", ".join([b"&" + mark, *names])
            code.replace(body.start, body.stop, b"static char %s; %s" % (mark, call))
        elif _DEVICE.search(function.head) and not (
            b"__host__" in function.head or _NEEDS_BODY.search(function.head)
        ):
            code.replace(body.start, body.stop, b"__builtin_trap();")
        else:
            _rewrite_launches(code, text, body)
    return _SIDE.sub(b"", code.edited())


def device_side(text: bytes) -> bytes:
    """Host functions lose their bodies, and the variables that they would initialise go."""
    code, names = Code(text), set()
    functions = list(_functions(code))
    for function in functions:
        if not _DEVICE.search(function.head) and not _NEEDS_BODY.search(function.head):
            code.replace(function.body.start, function.body.stop, b"ascops::checker::HostCode();")
            names.add(_name(function.head)[0])
    _drop_host_variables(code, functions, names)
    _move_dynamic_ub(code, functions)
    return _SIDE.sub(b"", code.edited())


def _functions(code: Code) -> Iterator[_Function]:
    done = 0
    for body in code.bodies():
        start = max(done, code.own.rfind(b";", done, body.start) + 1)
        yield _Function(start, code.own[start : body.start - 1], body)
        done = body.stop + 1


def _name(head: bytes) -> tuple[bytes, int]:
    """A function's name, and where its parameters open."""
    # A kernel's result is void, and a template's parameters may have parentheses of their own.
    start = found.end() if (found := re.search(rb"\bvoid\b(?!\s*[,>*)])", head)) else 0
    for found in re.compile(rb"(\w+)\s*(?:<[^;{}]*?>\s*)?\(").finditer(head, start):
        if found[1] not in _NOT_CALLED:
            return found[1], found.end() - 1
    return b"", 0


def _name_parameters(code: Code, kernel: _Function) -> list[bytes]:
    """Their names; one that has none is given one."""
    start = kernel.start + _name(kernel.head)[1]
    end, names = code.next(start, b")"), list[bytes]()
    for first, last in _between_commas(code.own, start + 1, end):
        declared = code.own[first:last].partition(b"=")[0].rstrip()
        bare = re.sub(rb"<.*>|\[.*\]", b" ", _NOT_A_NAME.sub(b" ", declared), flags=re.DOTALL)
        if bare.strip() in (b"", b"void"):
            continue
        found = re.fullmatch(rb"\s*\w.*?[\s*&.]+(?!%s\s*$)(\w+)\s*" % _TYPE_WORDS, bare, re.DOTALL)
        name = found[1] if found else b"ascops_parameter_%d" % len(names)
        if not found:
            code.insert(first + len(declared), b" " + name)
        names.append(name + b"..." * (b"..." in bare))
    return names


def _between_commas(own: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for token in re.compile(rb"[,(){}<>]").finditer(own, start, end):
        depth += (token[0] in b"({<") - (token[0] in b")}>")
        if token[0] == b"," and depth == 0:
            yield start, token.start()
            start = token.end()
    yield start, end


def _rewrite_launches(code: Code, text: bytes, body: range) -> None:
    """See checker/host/launch.h."""
    for opening in re.compile(rb"<<<").finditer(code.own, body.start, body.stop):
        if code.own[: opening.start()].rstrip().endswith(b"operator"):
            continue
        for closing in re.compile(rb">>>\s*(?=\()").finditer(code.own, opening.end(), body.stop):
            between = code.own[opening.end() : closing.start()]
            if between.count(b"(") == between.count(b")"):
                break
        else:
            raise KernelError(f"{code.place(opening.start())}: <<< has no >>>( to close it")
        lines = text[opening.end() : closing.start()].splitlines()
        shape = b" ".join(line for line in lines if not line.startswith(b"#"))
        code.replace(opening.start(), closing.end())
        code.insert(code.next(closing.end(), b")") + 1, b", ::ascops::host::Launch(%s)" % shape)


def _drop_host_variables(code: Code, functions: list[_Function], hosts: set[bytes]) -> None:
    """Their initialisers would run host code in the checker's process, as it loads the kernels."""
    dropped = set[bytes]()
    for start, end in _statements(code, functions):
        statement = code.own[start:end]
        head = re.split(rb"[=({\[]", statement)[0]
        words = re.findall(rb"\w+", head)
        stays = rb"\b(?:constexpr|template|using|typedef|static_assert|struct|class|enum|union)\b"
        if len(words) < 2 or words[-1] in hosts or re.search(stays, head) or _DEVICE.search(head):
            continue
        called = set(re.findall(rb"(\w+)\s*(?:<[^;()]*>\s*)?\(", statement))
        if (
            hosts & (called | set(words))
            or dropped & set(re.findall(rb"\w+", statement))
            or any(re.match(rb"acl(rt)?[A-Z]", name) for name in called)
            or re.search(rb"\bstd\s*::\s*(?!array\b)\w+\b(?<!_t)", head)
        ):
            code.replace(start, end)
            dropped.add(words[-1])


def _move_dynamic_ub(code: Code, functions: list[_Function]) -> None:
    """An `extern __ubuf__` array is known only inside a function, so each user declares it."""
    for start, end in _statements(code, functions):
        if found := _DYNAMIC_UB.fullmatch(code.own, start, end):
            code.replace(start, end)
            name = re.compile(rb"\b%s\b" % found[1])
            for each in functions:
                uses = name.search(code.own, each.body.start, each.body.stop)
                if uses and _DEVICE.search(each.head) and not name.search(each.head):
                    code.insert(each.body.start, b" ".join(found[0].split()) + b";")


def _statements(code: Code, functions: list[_Function]) -> Iterator[tuple[int, int]]:
    """Those that stand outside every class and function, and hold none."""
    bodies = {each.body.start - 1: each.body.stop + 1 for each in functions}
    start = at = depth = 0
    plain = True
    while token := re.compile(rb"[{};]").search(code.own, at):
        at = bodies.get(token.start(), token.end())
        if token.start() in bodies:
            start, plain = (start, False) if depth else (at, True)
        elif token[0] == b"{" and (depth or not _SCOPE.match(code.own, start, at)):
            depth += 1
        elif depth:
            depth -= token[0] == b"}"
        else:
            if token[0] == b";" and plain:
                yield at - 1 - len(code.own[start : at - 1].lstrip()), at - 1
            start, plain = at, True
