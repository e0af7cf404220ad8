"""A core's timeline as the bars that a trace or a picture shows."""

from collections.abc import Iterator
from typing import NamedTuple

from ascops_devkit.checker._recording import (
    BARRIER,
    FIX,
    MTE2,
    MTE3,
    PIPES,
    THREADS,
    WAIT,
    Recorded,
    S,
)
from ascops_devkit.trace._schedule import Block


class Span(NamedTuple):
    pipe: int
    start: float
    end: float
    name: str
    awaited: int | None = None
    """For a wait, the pipe whose work ends it."""
    site: int = 0
    nbytes: int = 0


def spans(launch: Recorded, blocks: list[Block]) -> Iterator[Span]:
    """In program order, which on each pipe is the order of time."""
    for block in blocks:
        yield from (span for span in _spans(launch, block) if span.end - span.start > 1e-6)


def _spans(launch: Recorded, block: Block) -> Iterator[Span]:
    pipes = [S, *block.work["pipe"].tolist()]
    free = [block.end[0]] * len(PIPES)

    def wait(pipe: int, until: float, after: list[int]) -> Span:
        last = max(after[1:], key=block.end.__getitem__)
        awaited = pipes[last] if block.end[last] > until - 1e-6 else S
        return Span(pipe, free[pipe], until, f"wait for {PIPES[awaited]}", awaited)

    for n, work in enumerate(block.work, 1):
        pipe, site, start, end = pipes[n], int(work["site"]), block.start[n], block.end[n]
        taken = start if pipe == S else block.issued[n] - block.issue_ns
        yield wait(S, taken, work["issued_after"].tolist())
        if work["kind"] in (BARRIER, WAIT) and pipe == S:
            yield Span(S, start, end, "wait for other cores", S, site)
        elif pipe == S:
            yield Span(S, start, end, "scalar accesses", site=site)
        else:
            yield Span(S, taken, block.issued[n], "issue")
            yield wait(pipe, start, work["after"].tolist())
            in_gm = pipe in (MTE2, MTE3, FIX) or work["kind"] == THREADS
            nbytes = work["gm_read"] + work["gm_written"] if in_gm else work["ub_written"]
            if work["kind"] == WAIT:
                yield Span(pipe, start, end, "wait for other cores", S, site)
            else:
                yield Span(pipe, start, end, launch.sites[site][0], site=site, nbytes=int(nbytes))
        free[pipe], free[S] = end, block.issued[n]
