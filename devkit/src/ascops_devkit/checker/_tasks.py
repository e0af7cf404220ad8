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
_CLIENT = re.compile(rb"\bascops_matmul_clients\b")
_CUBE = re.compile(rb"\b(?:Mmad|ascops_matmul_direct|MatmulImpl)\b")
_VECTOR = re.compile(rb"\bVEC(?:IN|OUT|CALC)\b|\bCrossCoreSetFlag\s*<\s*(?:0x0*)?[124]")


def tasks_of(code: Code, entries: Sequence[str]) -> list[Tasks]:
    own = code.own
    declared = list(_DECLARED.finditer(own)) if b"DeclareTask" in own else []
    bodies = (
        [(b, own[code.statement_start(b.start - 1) : b.start]) for b in code.bodies()]
        if declared
        else []
    )
    found: list[Tasks] = []
    for entry in entries:
        name = rb"\b%s\s*\(" % entry.partition("<")[0].rpartition(":")[2].encode()
        # Another entry's declaration is not this one's; that of a helper, or of the file, is.
        others = [b for b, head in bodies if not re.search(name + rb"|\binline\b", head)]
        ours = (each for each in declared if not any(each.start() in body for body in others))
        tasks: dict[int | None, Task] = {}
        for each in ours:
            if (task := _TYPES.get(each[1])) and re.fullmatch(
                rb"0[xX][\da-fA-F]+|[1-9]\d*|0|", each[2] or b""
            ):
                tasks[int(each[2], 0) if each[2] else None] = task
        if marked := re.search(_QUALIFIER + rb"[^;{}]*?" + name, own):
            tasks.setdefault(None, Task((int(marked[1]), int(marked[2])), not marked[3]))
        found.append(tasks if None in tasks else {None: _inferred(own), **tasks})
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
