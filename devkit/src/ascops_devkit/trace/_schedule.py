"""Puts times to one launch's work.

Each pipe does one thing at a time, in order, as soon as the kernel's flags allow. Only a transfer's
length depends on other cores, so a core runs ahead until it needs the end of one.
"""

import heapq
import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ascops_devkit.checker._recording import (
    BARRIER,
    FIX,
    MTE1,
    MTE2,
    MTE3,
    PIPES,
    WORK,
    M,
    Recorded,
    S,
    V,
    core_of,
)
from ascops_devkit.trace._costs import Costs, price

_UNKNOWN = math.inf


class Block:
    """What one core does in one block, and its times, in ns from the launch's start.

    The lists are indexed as `Work.after` is: item 0 is the block's start, and item n is work[n-1].
    """

    def __init__(self, index: int, launch: Recorded, costs: Costs) -> None:
        recorded, _, links = launch.blocks[index]
        self.index, self.work = index, (work := np.frombuffer(recorded, WORK))
        self.kind, self.number = core_of(index, launch.mix)
        self.pipes = (S, MTE2, MTE1, M, FIX, MTE3) if self.kind == "cube" else (S, V, MTE2, MTE3)
        size = len(work) + 1
        self.end = [_UNKNOWN] * size
        self.start = [0.0] * size
        self.issued = [_UNKNOWN] * size
        """When the scalar unit has handed it over, or has done it."""
        self.issue_ns = costs.issue_ns
        self._prices = [(0.0, 0.0, 0), *zip(*(a.tolist() for a in price(work, costs)), strict=True)]
        # Work is issued after all earlier scalar work, so that pipe is left out.
        others = list(self.pipes[1:])
        self._after: list[list[int]] = [[], *work["after"][:, others].tolist()]
        self._issued_after: list[list[int]] = [[], *work["issued_after"][:, others].tolist()]
        self._signals: dict[int, list[tuple[int, int]]] = {}
        for wait, core, signal in links:
            self._signals.setdefault(wait, []).append((core, signal))
        self._signal_ns = costs.signal_ns
        self._pipes = [S, *work["pipe"].tolist()]
        self._barriers = {
            int(i) + 1: int(work["count"][i]) for i in np.flatnonzero(work["kind"] == BARRIER)
        }
        self._next = 1
        self._queues: list[deque[int]] = [deque() for _ in PIPES]
        self._last = [0] * len(PIPES)

    @property
    def name(self) -> str:
        return f"{self.kind or ''} core {self.number}".strip()

    @property
    def finish(self) -> float:
        return max(self.end)

    @property
    def at_barriers(self) -> float:
        waits = (n for n in self._signals if self._pipes[n] == S)
        return sum(self.end[n] - self.start[n] for n in (*self._barriers, *waits))

    def done(self) -> bool:
        idle = self._next == len(self.end) and not any(self._queues)
        return idle and all(self.end[last] < _UNKNOWN for last in self._last)

    def advance(self, chip: "_Chip") -> None:
        """Times all the work that does not follow an unfinished transfer or barrier."""
        while self._issue(chip) | self._start(chip):
            pass

    def _issue(self, chip: "_Chip") -> bool:
        first, end = self._next, self.end
        while (n := self._next) < len(end):
            ready = max(self.issued[n - 1], *map(end.__getitem__, self._issued_after[n]))
            heard = self._heard(chip, n) if self._pipes[n] == S else 0.0
            if _UNKNOWN in (ready, heard):
                break
            self._next += 1
            if self._pipes[n] != S:
                self.issued[n] = ready + self.issue_ns
                self._queues[self._pipes[n]].append(n)
                continue
            self.start[n], self._last[S] = ready, n
            if n in self._barriers:
                chip.meet(self, n, self._barriers[n])
            else:
                self.issued[n] = end[n] = max(ready, heard) + self._prices[n][1]
        return self._next > first

    def _start(self, chip: "_Chip") -> bool:
        started, end = False, self.end
        for pipe, queue in enumerate(self._queues):
            while queue:
                n = queue[0]
                ready = max(
                    self.issued[n], end[self._last[pipe]], *map(end.__getitem__, self._after[n])
                )
                heard = self._heard(chip, n)
                if _UNKNOWN in (ready, heard):
                    break
                started, self.start[n], self._last[pipe] = True, ready, queue.popleft()
                startup, least, nbytes = self._prices[n]
                if nbytes:
                    chip.transfer(self, n, ready + startup, ready + startup + least, nbytes)
                else:
                    end[n] = max(ready, heard) + startup + least
        return started

    def _heard(self, chip: "_Chip", n: int) -> float:
        """When the signals have come that this work waits for, if it does."""
        if n not in self._signals:
            return 0.0
        return max(chip.end_of(*signal, self) for signal in self._signals[n]) + self._signal_ns


class _Chip:
    """What blocks share: cores, barriers, and bandwidth, of which transfers get equal parts."""

    def __init__(
        self, blocks: list[Block], launch: Recorded, bandwidth: float, most: float
    ) -> None:
        self._blocks, self._bandwidth, self._most = blocks, bandwidth, most
        self._cores, self._width = cores_of(launch), sum(launch.mix)
        # By core: who waits for which of its signals.
        self._listening: dict[int, dict[tuple[Block, int], None]] = {}
        self._awake: list[Block] = []
        self._waiting: dict[int, list[tuple[Block, int]]] = {}
        # Heaps of transfers: those to come by their start, and those in flight by the value of
        # `moved` at which they end.
        self._coming: list[tuple[float, int, int, float, int]] = []
        self._moving: list[tuple[float, int, int, float]] = []

    def transfer(self, block: Block, n: int, start: float, least_end: float, nbytes: int) -> None:
        heapq.heappush(self._coming, (start, block.index, n, least_end, nbytes))

    def end_of(self, core: int, n: int, listener: Block) -> float:
        if (end := self._blocks[core].end[n]) == _UNKNOWN:
            self._listening.setdefault(core, {})[listener, n] = None
        return end

    def meet(self, block: Block, n: int, cores: int) -> None:
        waiting = self._waiting.setdefault(cores, [])
        waiting.append((block, n))
        if len(waiting) == cores:
            release = max(each.start[i] for each, i in waiting)
            for each, i in self._waiting.pop(cores):
                each.issued[i] = each.end[i] = release
                self._awake.append(each)

    def run(self) -> None:
        for block in self._blocks[: self._cores]:
            self._begin(block, 0.0)
        coming, moving = self._coming, self._moving
        now = moved = 0.0  # `moved` is the bytes that a transfer in flight all along would have.
        while True:
            self._advance()
            if not (coming or moving):
                return
            rate = min(self._most, self._bandwidth / max(len(moving), 1))
            next_end = now + (moving[0][0] - moved) / rate if moving else _UNKNOWN
            if coming and coming[0][0] < next_end:
                start, index, n, least_end, nbytes = heapq.heappop(coming)
                now, moved = start, moved + (start - now) * rate
                heapq.heappush(moving, (moved + nbytes, index, n, least_end))
            else:
                moved, index, n, least_end = heapq.heappop(moving)
                now = next_end
                self._blocks[index].end[n] = max(now, least_end)
                self._awake.append(self._blocks[index])

    def _begin(self, block: Block, at: float) -> None:
        block.start[0] = block.issued[0] = block.end[0] = at
        self._awake.append(block)

    def _advance(self) -> None:
        while self._awake:
            block = self._awake.pop()
            block.advance(self)
            listening = self._listening.get(block.index, {})
            for listener, n in [each for each in listening if block.end[each[1]] < _UNKNOWN]:
                del listening[listener, n]
                self._awake.append(listener)
            # The cores of a block are given out together.
            first = block.index - block.index % self._width
            together = self._blocks[first : first + self._width]
            following = self._blocks[first + self._cores : first + self._cores + self._width]
            if following and following[0].end[0] == _UNKNOWN and all(map(Block.done, together)):
                for each in following:
                    self._begin(each, max(one.finish for one in together))


def cores_of(launch: Recorded) -> int:
    """How many cores of the chip such a launch can use, of both kinds."""
    have = launch.platform.cube_cores, launch.platform.cores
    blocks = min(cores // each for cores, each in zip(have, launch.mix, strict=True) if each)
    return blocks * sum(launch.mix)


@dataclass(frozen=True)
class Schedule:
    launch: Recorded
    blocks: list[Block]
    bandwidth: float
    ns: float

    @property
    def cores(self) -> list[list[Block]]:
        """The blocks of each core that has any."""
        count = cores_of(self.launch)
        return [self.blocks[core::count] for core in range(min(count, len(self.blocks)))]

    @property
    def slowest(self) -> list[Block]:
        return max(self.cores, key=own_time)

    @property
    def slowest_of_each_kind(self) -> list[list[Block]]:
        kinds = dict.fromkeys(core[0].kind for core in self.cores)
        return [max((c for c in self.cores if c[0].kind == kind), key=own_time) for kind in kinds]


def own_time(core: list[Block]) -> float:
    """Without its waits for other cores, which would make any launch with a barrier look even."""
    return core[-1].finish - sum(block.at_barriers for block in core)


def schedule(launch: Recorded, costs: Costs) -> Schedule:
    blocks = [Block(index, launch, costs) for index in range(len(launch.blocks))]
    bandwidth = costs._bandwidth(launch.platform)
    _Chip(blocks, launch, bandwidth, costs.core_bytes_per_ns).run()
    return Schedule(launch, blocks, bandwidth, max(block.finish for block in blocks))
