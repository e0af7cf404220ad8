"""A timeline in the Trace Event Format, which Perfetto opens: a core is a process."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from ascops_devkit.checker._recording import PIPES
from ascops_devkit.trace._costs import CAVEAT
from ascops_devkit.trace._schedule import Block, Schedule, own_time
from ascops_devkit.trace._spans import spans

MOST_SLICES = 100_000

_FIRST_CUBE = 100_000
_Event = dict[str, Any]


def perfetto(schedules: Sequence[Schedule], lines: Sequence[dict[int, str]]) -> str:
    events = [_name("process", 1, 0, f"Launches. {CAVEAT}")]
    cores: dict[int, Block] = {}
    origin = 0.0
    for schedule, known in zip(schedules, lines, strict=True):
        slices, shown = _launch(schedule, known, origin, MOST_SLICES // len(schedules))
        launch = _slice(1, 1, schedule.launch.name, origin, origin + schedule.ns)
        events.append(launch | {"args": {"shown": shown, "note": CAVEAT}})
        events += slices
        shown_cores = {each["pid"] for each in slices}
        cores |= {_pid(core[0]): core[0] for core in schedule.cores if _pid(core[0]) in shown_cores}
        origin += schedule.ns
    for pid, core in sorted(cores.items()):
        events.append(_name("process", pid, 0, f"{core.name} (estimated times)"))
        events += (_name("thread", pid, _tid(pid, pipe), PIPES[pipe]) for pipe in core.pipes)
    document = {"traceEvents": events, "displayTimeUnit": "ns", "otherData": {"note": CAVEAT}}
    return json.dumps(document, separators=(",", ":"))


def _launch(
    schedule: Schedule, lines: dict[int, str], origin: float, room: int
) -> tuple[list[_Event], str]:
    """Whole cores while they fit, the slowest first; or else the start of the slowest."""
    kept: list[_Event] = []
    cores = sorted(schedule.cores, key=own_time, reverse=True)
    for count, blocks in enumerate(cores):
        every = _core(schedule, blocks, lines, origin)
        slices = list(itertools.islice(every, room - len(kept)))
        if next(every, None):
            if not count:
                return slices, "only the start of the slowest core"
            return kept, f"only the slowest {count} of {len(cores)} cores"
        kept += slices
    return kept, "every core"


def _core(
    schedule: Schedule, blocks: list[Block], lines: dict[int, str], origin: float
) -> Iterator[_Event]:
    pid = _pid(blocks[0])
    for span in spans(schedule.launch, blocks):
        event = _slice(pid, _tid(pid, span.pipe), span.name, origin + span.start, origin + span.end)
        details = {"bytes": span.nbytes, "line": lines.get(span.site, "")[:160]}
        event["cat"] = "work" if span.awaited is None else "wait"
        if args := {key: value for key, value in details.items() if value}:
            event["args"] = args
        yield event


def _pid(core: Block) -> int:
    return 2 + core.number + _FIRST_CUBE * (core.kind == "cube")


def _tid(pid: int, pipe: int) -> int:
    """Thread ids are unique across processes, and none is a process's id."""
    return 3 * _FIRST_CUBE + len(PIPES) * pid + pipe


def _slice(pid: int, tid: int, name: str, start: float, end: float) -> _Event:
    # Perfetto counts whole ns. Rounding both ends keeps neighbours from overlapping.
    first, last = round(round(start, 4)), round(round(end, 4))
    times = {"ts": first / 1e3, "dur": (last - first) / 1e3}
    return {"ph": "X", "pid": pid, "tid": tid, "name": name, **times}


def _name(what: str, pid: int, tid: int, name: str) -> _Event:
    return {"ph": "M", "pid": pid, "tid": tid, "name": f"{what}_name", "args": {"name": name}}
