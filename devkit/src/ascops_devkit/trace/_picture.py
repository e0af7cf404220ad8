"""A timeline as SVG: for each launch, its slowest core's pipes, all cores' times, and buffers."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ascops import Array, CubeBytes
from ascops_devkit._svg import BOLD, GREY, INK, MIDDLE, WIDTH, Page
from ascops_devkit.checker._recording import FIX, MEMORIES, MTE1, MTE2, MTE3, PIPES, M, S, V
from ascops_devkit.trace._costs import CAVEAT
from ascops_devkit.trace._schedule import Block, Schedule, cores_of, own_time
from ascops_devkit.trace._spans import Span, spans
from ascops_devkit.trace._summary import Summary, microseconds, rows

MOST_LAUNCHES = 8

_LEFT = 110
_WIDE = WIDTH - _LEFT - 30
_LANE = 26
_LANES = {
    S: "S scalar",
    MTE2: "MTE2 copy in",
    V: "V vector",
    MTE1: "MTE1 load",
    M: "M cube",
    FIX: "FIX results",
    MTE3: "MTE3 copy out",
}
_COLOURS = {
    S: "#777777",
    MTE2: "#0072b2",
    V: "#009e73",
    MTE3: "#d55e00",
    MTE1: "#56b4e9",
    M: "#009e73",
    FIX: "#cc79a7",
}
_EMPTY = "#f1f1f1"
# For each TPosition, and -1: its name, and the pipe that fills or drains it.
_BUFFERS = {
    -1: ("scratch", V),
    1: ("VECIN", MTE2),
    2: ("VECOUT", MTE3),
    3: ("VECCALC", V),
    5: ("A1", MTE2),
    6: ("B1", MTE2),
    7: ("C1", MTE2),
    8: ("TSCM", MTE2),
    9: ("A2", MTE1),
    10: ("B2", MTE1),
    11: ("C2", MTE1),
    12: ("CO1", FIX),
    13: ("C2PIPE2GM", FIX),
}
_MOST_BUFFER_LINES = 16
_MOST_BARS = 150  # On a lane, past which a close-up follows.


def picture(
    schedules: Sequence[Schedule], summaries: Sequence[Summary], lines: Sequence[dict[int, str]]
) -> str:
    page = Page()
    page.text(10, 20, CAVEAT, style=BOLD)
    page.text(
        10, 37, "A tall bar is work. A thin one is a wait, in the awaited pipe's colour.", GREY
    )
    page.y += 46
    longest = sorted(range(len(schedules)), key=lambda i: -schedules[i].ns)[:MOST_LAUNCHES]
    for i in sorted(longest):
        _heading(page, summaries[i])
        if schedules[i].ns:
            for core in schedules[i].slowest_of_each_kind:
                _pipes(page, schedules[i], core)
            _cores(page, schedules[i])
        for memory in range(len(MEMORIES)):
            _buffers(page, schedules[i], memory, lines[i])
    if len(schedules) > len(longest):
        page.text(10, 14, f"These are the longest {len(longest)} of {len(schedules)} launches.")
        page.y += 24
    return str(page)


def _heading(page: Page, summary: Summary) -> None:
    page.box(10, WIDTH - 20, 4, 1, "#ccc")
    page.text(10, 24, f"{summary.kernel} on {summary.platform}", style=BOLD, most=110)
    # The shares of a cube core's pipes take more than one column.
    facts = rows(summary)
    high = 3 if len(summary.busy) == 4 else len(facts)
    for i, (name, value) in enumerate(facts.items()):
        x, baseline = 10 + i // high * 520, 43 + i % high * 16
        page.text(x, baseline, name, GREY)
        page.text(x + 65, baseline, value)
    page.y += 38 + 16 * high


def _pipes(page: Page, schedule: Schedule, core: list[Block]) -> None:
    every, pipes = list(spans(schedule.launch, core)), core[0].pipes
    _lanes(page, f"{core[0].name.capitalize()}, the slowest", pipes, every, 0, schedule.ns)
    bars = max(sum(s.pipe == p and s.awaited is None for s in every) for p in pipes[1:])
    if bars > _MOST_BARS:
        length = schedule.ns * _MOST_BARS / 3 / bars
        begin = (schedule.ns - length) / 2
        _lanes(page, "A close-up of the middle", pipes, every, begin, begin + length)


def _lanes(
    page: Page, title: str, pipes: Sequence[int], every: list[Span], begin: float, end: float
) -> None:
    page.text(_LEFT, 12, title, GREY)
    page.y += 18
    scale = _WIDE / (end - begin)
    for pipe in (each for each in _LANES if each in pipes):
        page.text(10, 16, _LANES[pipe])
        page.box(_LEFT, _WIDE, 0, _LANE - 4, _EMPTY)
        bars: dict[int | None, list[tuple[float, float, str]]] = {}
        for s in every:
            if s.pipe == pipe and s.end > begin and s.start < end:
                left, right = (
                    (max(s.start, begin) - begin) * scale,
                    (min(s.end, end) - begin) * scale,
                )
                bars.setdefault(s.awaited, []).append((left, right, s.name))
        for awaited in range(len(PIPES)):
            _bars(page, bars.get(awaited, []), 10, 2, _COLOURS[awaited])
        _bars(page, bars.get(None, []), 0, _LANE - 4, _COLOURS[pipe])
        for left, right, name in bars.get(None, []):
            if right - left > 7.5 * len(name) + 4:
                page.text(_LEFT + (left + right) / 2, 15, name, "#fff", MIDDLE)
        page.y += _LANE
    _axis(page, begin, end)


def _bars(
    page: Page, bars: list[tuple[float, float, str]], top: float, height: float, fill: str
) -> None:
    """Bars too many to draw become shades of each pixel, so the file's size has a bound."""
    if len(bars) <= 2 * _MOST_BARS:
        for left, right, _ in bars:
            gap = 0.6 if right - left > 3 else 0
            page.box(_LEFT + left, max(right - left - gap, 0.3), top, height, fill)
        return
    x = _LEFT
    for shade, run in itertools.groupby(_coverage(bars).tolist()):
        width = len(list(run))
        if shade:
            page.box(x, width, top, height, f"{fill}{shade * 17:02x}")
        x += width


def _coverage(bars: list[tuple[float, float, str]]) -> Array:
    """For each pixel, how much of it the bars cover, from 0 to 15."""
    edges = np.array([bar[:2] for bar in bars])
    lengths = edges[:, 1] - edges[:, 0]
    covered = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    pixels = np.diff(np.interp(np.arange(_WIDE + 1), edges.ravel(), covered.ravel()))
    return np.asarray(np.clip(np.ceil(pixels * 15 - 1e-3), 0, 15), int)


def _axis(page: Page, begin: float, end: float) -> None:
    power = 10 ** math.floor(math.log10((end - begin) / 8))
    step = next(power * k for k in (1, 2, 5, 10) if (end - begin) / (power * k) <= 8)
    page.text(10, 14, "estimated us", GREY)
    for tick in range(math.ceil(begin / step), math.floor(end / step) + 1):
        x = _LEFT + (tick * step - begin) / (end - begin) * _WIDE
        page.box(x, 1, -4, 5, GREY)
        page.text(x, 14, f"{tick * step / 1e3:.8g}", GREY, MIDDLE)
    page.y += 22


def _cores(page: Page, schedule: Schedule) -> None:
    """A column for each core, or for the slowest of each group where cores are too many."""
    height, available = 24, cores_of(schedule.launch)
    times = list(map(own_time, schedule.cores))
    group = math.ceil(available / 128)
    width = _WIDE * group / available
    page.text(10, 16, "cores' times")
    page.box(_LEFT, _WIDE, 0, height, _EMPTY)
    for first in range(0, len(times), group):
        tall = round(height * max(times[first : first + group]) / max(times), 1)
        page.box(_LEFT + first / group * width, width - 1, height - tall, tall, "#99a")
    caption = f"A column for each of {available} cores; the tallest takes an estimated "
    page.text(_LEFT, height + 14, caption + microseconds(max(times) / 1e3), GREY)
    page.y += height + 24


def _buffers(page: Page, schedule: Schedule, memory: int, lines: dict[int, str]) -> None:
    """The buffers that were live when the most of that memory was in use."""
    launch = schedule.launch
    cores = [[each for each in regions if each[5] == memory] for _, regions, _ in launch.blocks]
    ends = (
        (region[0] + region[1], block, i)
        for block, regions in enumerate(cores)
        for i, region in enumerate(regions)
    )
    used, block, last = max(ends, default=(0, 0, 0))
    if not used:
        return
    regions = [each for each in cores[block][: last + 1] if each[1]]
    regions = regions[max(i for i, each in enumerate(regions) if each[0] == 0) :]
    size = (launch.platform.ub_bytes, *CubeBytes.of(launch.platform))[memory]
    scale, legend = _WIDE / size, []
    page.text(10, 16, MEMORIES[memory])
    page.box(_LEFT, _WIDE, 0, 22, _EMPTY)
    # A queue's buffers share a number; a scratch buffer is told apart by its offset.
    groups = itertools.groupby(regions, key=lambda each: each[2] or -each[0])
    for number, (_, members) in enumerate(groups, 1):
        buffers = list(members)
        _, nbytes, _, position, site, _ = buffers[0]
        name, pipe = _BUFFERS.get(position, _BUFFERS[-1])
        for offset, *_ in buffers:
            x, width = _LEFT + offset * scale, nbytes * scale
            page.box(x, max(width - 1, 0.3), 0, 22, _COLOURS[pipe])
            if width > 16:
                page.text(x + width / 2, 15, str(number), "#fff", MIDDLE)
        label = f"{number}  {name}, {len(buffers)} x {nbytes:,} B"
        legend.append((label, _COLOURS[pipe], lines.get(site, "")))
    page.y += 26
    if len(legend) > _MOST_BUFFER_LINES:
        legend[_MOST_BUFFER_LINES:] = [(f"and {len(legend) - _MOST_BUFFER_LINES} more", INK, "")]
    for label, colour, line in legend:
        page.text(_LEFT, 12, label, colour)
        page.text(_LEFT + 190, 12, line, GREY, most=92)
        page.y += 15
    page.y += 8
