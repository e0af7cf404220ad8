"""What macros cannot express, done on preprocessed code. No line changes its number."""

import re

_BOUND = re.compile(rb"\b__launch_bounds__\s*(?=\()")
_TOKEN = re.compile(rb'"(?:\\.|[^"\\\n])*"|[(){;]')
_NAME = re.compile(rb"\bvoid\s+(?:[\w<>, ]+::)*(\w+)\s*(?=\()")
_LINE_MARKER = re.compile(rb"^#.*$", re.MULTILINE)


def move_launch_bounds(code: bytes) -> bytes:
    """Turn `__launch_bounds__(N) void f() {` into `void f() { ...LaunchBound(N);`."""
    while found := _BOUND.search(code):
        end = _next(code, found.end(), b")") + 1
        bound = b" ".join(_LINE_MARKER.sub(b"", code[found.end() : end]).split())
        lines = re.sub(rb"(?m)^(?!#).+$", b"", code[found.start() : end])
        code = code[: found.start()] + lines + code[end:]
        body = _body(code, found.start())
        if body is not None:
            code = (
                code[:body] + b"ascops::checker::model().LaunchBound" + bound + b";" + code[body:]
            )
    return code


def _body(code: bytes, start: int) -> int | None:
    """Where the body begins of the function being declared at `start`, even if it comes later."""
    end = _next(code, start, b"{;")
    if code[end : end + 1] == b"{":
        return end + 1
    declared = _NAME.search(code, code.rfind(b";", 0, start) + 1, end)
    for later in _NAME.finditer(code, end):
        end = _next(code, later.end(), b"{;")
        if declared and later[1] == declared[1] and code[end : end + 1] == b"{":
            return end + 1
    return None


def _next(code: bytes, start: int, wanted: bytes) -> int:
    """The next of those characters that leaves no parenthesis open, or the end of the code."""
    depth = 0
    for token in _TOKEN.finditer(code, start):
        depth += (token[0] == b"(") - (token[0] == b")")
        if depth == 0 and token[0] in wanted:
            return token.start()
    return len(code)
