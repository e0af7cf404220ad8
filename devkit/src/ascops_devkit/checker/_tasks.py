"""Which cores an entry runs on: what its qualifier or its declared type of task says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascops_devkit.checker._code import Code


@dataclass(frozen=True)
class Task:
    mix: tuple[int, int] = (0, 1)
    """The cube cores and the vector cores of a block."""
    has_barrier: bool = True
    """Whether the hardware lets its cores signal each other."""


Tasks = Mapping[int | None, Task]
"""By tiling key; None has the default."""

_TYPES = {
    b"AIV_ONLY": Task((0, 1), False),
    b"AIC_ONLY": Task((1, 0), False),
    b"MIX_AIV_1_0": Task((0, 1)),
    b"MIX_AIC_1_0": Task((1, 0)),
    b"MIX_AIC_1_1": Task((1, 1)),
    b"MIX_AIC_1_2": Task((1, 2)),
}
# These are what checker/prelude.h and ascendc/entry.h expand to.
_QUALIFIER = rb"ascops_task_(\d+)_(\d+)(_only)?\)\)"
_DECLARED = re.compile(
    rb"DeclareTask\([^;]*?KERNEL_TYPE_(\w+)[^;,]*(?:,\s*true,[\s(]*([^;]*?)[uUlL]*[\s)]*)?;"
)
_NUMBER = re.compile(rb"0[xX][\da-fA-F]+|[1-9]\d*|0")
_CLIENT = re.compile(rb"\bascops_matmul_clients\b")
_CUBE = re.compile(rb"\b(?:Mmad|ascops_matmul_direct|MatmulImpl)\b")
_VECTOR = re.compile(rb"\bVEC(?:IN|OUT|CALC)\b|\bCrossCoreSetFlag\s*<\s*(?:0x0*)?[124]")


def tasks_of(code: Code, entries: Sequence[str]) -> list[Tasks]:
    return [_tasks(code, entry.partition("<")[0].rpartition(":")[2]) for entry in entries]


def _tasks(code: Code, entry: str) -> Tasks:
    name = rb"\b%s\s*\(" % entry.encode()
    tasks: dict[int | None, Task] = {}
    for each in _declarations(code, name):
        # The runtime reports one that is passed over here, if it would have changed the cores.
        if each[1] in _TYPES and (each[2] is None or _NUMBER.fullmatch(each[2])):
            tasks[int(each[2], 0) if each[2] else None] = _TYPES[each[1]]
    if marked := re.search(_QUALIFIER + rb"[^;{}]*?" + name, code.own):
        tasks.setdefault(None, Task((int(marked[1]), int(marked[2])), not marked[3]))
    return tasks if None in tasks else {None: _inferred(code.own), **tasks}


def _declarations(code: Code, name: bytes) -> list[re.Match[bytes]]:
    """Another entry's are not this one's; those of a helper, or of the file, are."""
    found = list(_DECLARED.finditer(code.own))
    for body in code.bodies() if found else ():
        head = code.own[code.statement_start(body.start - 1) : body.start]
        if not re.search(name + rb"|\binline\b", head):
            found = [each for each in found if each.start() not in body]
    return found


def narrowed(tasks: Tasks, defines: Mapping[str, str]) -> Tasks:
    """A project's program is for one tiling key, and a template key may choose its type."""
    if chosen := re.search(r"KERNEL_TYPE_(\w+)", defines.get("ASCOPS_TASK_TYPE", "")):
        return {None: _TYPES.get(chosen[1].encode(), tasks[None])}
    if key := re.fullmatch(r"(\d+)UL", defines.get("TILING_KEY_VAR", "")):
        return {None: tasks.get(int(key[1])) or tasks[None]}
    return tasks


def _inferred(own: bytes) -> Task:
    """The vendor's compiler goes by the calls. Those of another, marked entry do not count."""
    if b"ascops_task_1_" in own or re.search(rb"KERNEL_TYPE_(?:MIX_)?AIC", own):
        return Task()
    if _CLIENT.search(own):
        return Task((1, 2))
    if _CUBE.search(own):
        return Task((1, 2) if _VECTOR.search(own) else (1, 0))
    return Task()
