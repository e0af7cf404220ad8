"""Preprocessed code, to be searched and edited so that no line changes its number."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ascops_devkit.checker._lines import is_kernel_code

_MARKER = re.compile(rb'^# (\d+) "(.*)"([ \d]*)$', re.MULTILINE)
_NOT_CODE = re.compile(
    rb"""^[ \t]*\#.* | R"(\w*)\((?s:.*?)\)\1" | "(?:\\.|[^"\\\n])*" | \b\d[\w']*
    | '(?:\\.|[^'\\\n])+'""",
    re.MULTILINE | re.VERBOSE,
)
_PUNCTUATION = re.compile(rb"[(){};]")
# A constructor's last initialiser may end in a brace.
_FUNCTION_HEAD = re.compile(
    rb"(?:\)\s*(?:(?:const|noexcept|override|final)\s*)*(?:->[^;{}()]*)?|\}\s*)\Z"
)


class Code:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._edits: list[tuple[int, int, bytes]] = []
        self.own = _own(text)
        """The text with all but the kernel's own code blanked out, literals and directives too."""

    def replace(self, start: int, end: int, new: bytes = b"") -> None:
        old = self._text[start:end].split(b"\n")[1:]
        kept = b"".join(b"\n" + line * bool(_MARKER.fullmatch(line)) for line in old)
        self._edits.append((start, end, new + kept))

    def insert(self, at: int, new: bytes) -> None:
        self._edits.append((at, at, new))

    def edited(self) -> bytes:
        parts, done = [], 0
        for start, end, new in sorted(self._edits):
            parts += [self._text[done:start], new]
            done = end
        return b"".join([*parts, self._text[done:]])

    def place(self, at: int) -> str:
        *_, marker = _MARKER.finditer(self._text, 0, at)
        line = int(marker[1]) + self._text.count(b"\n", marker.end() + 1, at)
        return f"{os.fsdecode(unescape(marker[2]))}:{line}"

    def next(self, start: int, wanted: bytes) -> int:
        """The next of those characters that leaves no parenthesis open, or the end of the code."""
        depth = 0
        for token in _PUNCTUATION.finditer(self.own, start):
            depth += (token[0] == b"(") - (token[0] == b")")
            if depth == 0 and token[0] in wanted:
                return token.start()
        return len(self.own)

    def statement_start(self, at: int) -> int:
        """Where the first word is of the statement or declaration that holds `at`."""
        start = max(self.own.rfind(each, 0, at) for each in (b";", b"{", b"}")) + 1
        return at - len(self.own[start:at].lstrip())

    def bodies(self) -> Iterator[range]:
        """What stands between each function's braces, lambdas included."""
        depth, start = 0, 0
        for brace in re.finditer(rb"[{}]", self.own):
            if brace[0] == b"}":
                if depth == 1:
                    yield range(start, brace.start())
                depth = max(depth - 1, 0)
            elif depth:
                depth += 1
            elif _FUNCTION_HEAD.search(
                self.own, max(self.own.rfind(b";", 0, brace.start()), 0), brace.start()
            ):
                depth, start = 1, brace.end()


def unescape(name: bytes) -> bytes:
    """A file's name, from a line marker."""
    return name.decode("unicode_escape").encode("latin-1")


def _own(text: bytes) -> bytes:
    own = bytearray(b" " * len(text))
    is_own: dict[bytes, bool] = {}
    markers = list(_MARKER.finditer(text))
    for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=True):
        # Only a file's first marker tells: a system macro marks the line that it expands in, too.
        if marker[2] not in is_own:
            path = Path(os.fsdecode(unescape(marker[2])))
            is_own[marker[2]] = b"3" not in marker[3] and is_kernel_code(path)
        if is_own[marker[2]]:
            own[marker.end() : end] = _NOT_CODE.sub(_blank, text[marker.end() : end])
    return bytes(own)


def _blank(found: re.Match[bytes]) -> bytes:
    """A number is matched only so that its digit separators open no character literal."""
    return found[0] if found[0][:1].isdigit() else b" " * len(found[0])
