"""Finds the mutants of preprocessed code, and writes them all in, each behind its number."""

import itertools
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ascops_devkit.checker._lines import is_kernel_code

SWITCHES = Path(__file__).resolve().with_name("switches.h")

_MARKER = re.compile(r'^# (\d+) "(.*)"([ \d]*)\n', re.MULTILINE)
_TEMPLATE = r"(?:<[^;(){}]*>)?"
_OBJECT = r"(?:\w+(?:\[\w+\])?(?:\.|->))+(?:template )?"
_SYNC = "PipeBarrier|Order|SetFlag|WaitFlag|CrossCore(?:Set|Wait)Flag|SyncAll|asc_syncthreads"
_QUEUE = "AllocTensor|EnQue|DeQue|FreeTensor|Release"
_CALL = re.compile(
    # After a type, it is a declaration.
    rf"(?P<before>\w+\s+)?(?<![\w.>:])(?P<call>(?:\w+::)*(?:"
    rf"(?P<sync>(?:{_SYNC}){_TEMPLATE})|{_OBJECT}(?P<queue>{_QUEUE}){_TEMPLATE}"
    rf"|{_OBJECT}(?P<buffer>InitBuffer)|(?P<lesser>Lesser){_TEMPLATE}|(?P<copy>CopyIn|CopyOut)"
    rf"|(?P<atomic>asc_atomic_add)))\("
)
_GIVEN_PIPE = re.compile(rf"(\w+){_TEMPLATE}[({{]\s*(pipe_?)\s*[,)}}]")
_THREAD_LOOP = re.compile(r"\bfor \([^;]*thread[^;]*;\s*[\w +]+ <=? ([^;&|?]+);", re.IGNORECASE)

Edit = tuple[int, int, str]


@dataclass(frozen=True, order=True)
class Mutant:
    file: Path
    line: int
    change: str
    column: int

    @property
    def name(self) -> str:
        """Unlike a line's number, this survives edits elsewhere in the file."""
        lines = (each.partition("//")[0].strip() for each in linecache.getlines(str(self.file)))
        own, *later = filter(None, itertools.islice(lines, self.line - 1, None))
        if own.endswith(">();") or own == "asc_syncthreads();":
            return f"{self.change} before: {next(iter(later), '')}"
        return f"{self.change} in: {own}"


@dataclass(frozen=True)
class _Site:
    start: int
    changes: tuple[str, ...]
    edits: tuple[Edit, ...]
    """Start, end and new text, in which @ stands for the first change's number."""


def mutate(code: str) -> tuple[str, list[Mutant]]:
    """The code with every mutant written in, and the mutants in the order of their numbers."""
    mutants: list[Mutant] = []
    edits: list[Edit] = []
    for file, line, start, end in _kernel_parts(code):
        for site in _sites(code, start, end):
            edits += [(a, b, text.replace("@", str(len(mutants)))) for a, b, text in site.edits]
            at = line + code.count("\n", start, site.start)
            column = site.start - code.rfind("\n", 0, site.start)
            mutants += [Mutant(file, at, change, column) for change in site.changes]
    for start, end, text in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        code = code[:start] + text + code[end:]
    return code, mutants


def _kernel_parts(code: str) -> Iterator[tuple[Path, int, int, int]]:
    """The file, first line, start and end of each stretch that is neither ours nor the system's."""
    markers = list(_MARKER.finditer(code))
    for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(code)], strict=True):
        if "3" not in marker[3] and marker[2].startswith("/") and end > marker.end():
            path = Path(marker[2]).resolve()
            if is_kernel_code(path) and path != SWITCHES:
                yield path, int(marker[1]), marker.end(), end


def _sites(code: str, start: int, end: int) -> Iterator[_Site]:
    for call in _CALL.finditer(code, start, end):
        if (call["before"] or "return").strip() in ("return", "else"):
            yield _call_site(code, call)
    for given in _GIVEN_PIPE.finditer(code, start, end):
        change = f"shrink the first buffer of {given[1]}"
        yield _Site(given.start(), (change,), _wrap("Shrinking(@, ", *given.span(2)))
    for loop in _THREAD_LOOP.finditer(code, start, end):
        yield _Site(loop.start(), _shifts("the loop's end"), _wrap("Shifted(@, ", *loop.span(1)))


def _call_site(code: str, call: re.Match[str]) -> _Site:
    start, arguments = call.start("call"), _arguments(code, call.end())
    end = arguments[-1][1] + 1
    if name := call["sync"] or call["queue"]:
        edits = _wrap("Unless(@, [&] { return ", start, end, "; })")
        return _Site(start, (f"drop {name.replace('HardEvent::', '')}",), edits)
    if call["buffer"]:
        return _Site(start, ("shrink the buffer",), _wrap("Shrunk(@, ", *arguments[-1]))
    if call["lesser"]:
        return _Site(start, _shifts("Lesser"), _wrap("Shifted(@, ", start, end))
    if call["copy"]:
        return _Site(start, _shifts("the count"), _wrap("Shifted(@, ", *arguments[2]))
    plain = "ascops_mutation::Add(@, [](auto... a) { return asc_atomic_add(a...); }, "
    return _Site(start, ("make the atomic add a plain one",), ((start, call.end(), plain),))


def _shifts(what: str) -> tuple[str, str]:
    return f"add 1 to {what}", f"take 1 from {what}"


def _wrap(opening: str, start: int, end: int, closing: str = ")") -> tuple[Edit, Edit]:
    return (start, start, f" ascops_mutation::{opening}"), (end, end, closing)


def _arguments(code: str, start: int) -> list[tuple[int, int]]:
    """The span of each argument of the call whose parenthesis ends at `start`."""
    spans, depth = [], 0
    for token in re.compile(r"[()\[\]{},]").finditer(code, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] == ","):
            spans.append((start, token.start()))
            start = token.end()
        if depth < 0:
            break
    return spans
