"""A launch's timeline in a few numbers."""

from dataclasses import dataclass, field
from typing import final

import numpy as np

from ascops import CubeBytes
from ascops_devkit.checker._recording import (
    BARRIER,
    FIX,
    MEMORIES,
    MTE1,
    MTE2,
    MTE3,
    PIPES,
    M,
    Recorded,
    S,
    V,
)
from ascops_devkit.trace._schedule import Block, Schedule, cores_of, own_time


@final
@dataclass(frozen=True, kw_only=True)
class Summary:
    """One launch. Bytes and cores are counted; the rest is the uncalibrated model's estimate."""

    kernel: str
    platform: str
    estimated_us: float
    bytes_read: int
    bytes_written: int
    bandwidth_used: float
    """The share of global memory's bandwidth, over the launch."""
    ub_bytes: int
    """The most that any core holds at once."""
    ub_available: int
    cores: int
    """Those that did any work."""
    cores_available: int
    balance: float
    """Those cores' mean time over the slowest one's, leaving out waits at barriers."""
    busy: dict[str, float]
    """For each pipe of the slowest core, the share of the launch for which it works. A mixed
    kernel has those of the slowest core of each kind, as "cube M" and "vector V"."""
    bounding_pipe: str | None
    """The busiest of those; None if there was no work."""
    overlap: float | None
    """Of the time computing or the time copying, whichever is less, the share spent doing both.
    None if the kernel does only one."""
    cube_bytes: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each memory of a cube core that is used: the most that any holds, and its size."""

    def __str__(self) -> str:
        return "\n".join([self.kernel, *(f"  {k:<10}{v}" for k, v in rows(self).items())])


def rows(s: Summary) -> dict[str, str]:
    pipes = ", ".join(f"{pipe} {share:.0%}" for pipe, share in s.busy.items())
    cube = ", ".join(f"{name} {used / size:.0%}" for name, (used, size) in s.cube_bytes.items())
    overlap = "does not both copy and compute"
    if s.overlap is not None:
        overlap = f"{s.overlap:.0%} of the shorter of copying and computing"
    return {
        "estimate": microseconds(s.estimated_us),
        "moved": f"{s.bytes_read:,} B read, {s.bytes_written:,} B written; "
        f"{s.bandwidth_used:.0%} of the bandwidth",
        **({"UB": f"{s.ub_bytes:,} of {s.ub_available:,} B"} if s.ub_bytes or not cube else {}),
        **({"cube": cube} if cube else {}),
        "cores": f"{s.cores} of {s.cores_available}, balance {s.balance:.0%}",
        "bound by": f"{s.bounding_pipe or 'nothing'} (busy: {pipes})",
        "overlap": overlap,
    }


def microseconds(us: float) -> str:
    """Three digits: more would claim what the model cannot."""
    return f"{float(f'{us:.3g}'):,.10g} us"


def summarise(schedule: Schedule) -> Summary:
    launch, blocks, ns = schedule.launch, schedule.blocks, schedule.ns or 1.0
    read, written = (sum(int(b.work[k].sum()) for b in blocks) for k in ("gm_read", "gm_written"))
    times = [own_time(core) for core in schedule.cores if any(map(_works, core))]
    busy: dict[str, float] = {}
    for core in schedule.slowest_of_each_kind:
        kind = f"{core[0].kind} " if all(launch.mix) else ""
        busy |= {kind + PIPES[pipe]: _time(core, pipe) / ns for pipe in core[0].pipes}
        busy[kind + "S"] += sum(int((b.work["pipe"] != S).sum()) * b.issue_ns for b in core) / ns
    computing, copying = _time(blocks, V, M), _time(blocks, MTE2, MTE3, MTE1, FIX)
    both = computing + copying - _time(blocks, V, M, MTE2, MTE3, MTE1, FIX)
    sizes = enumerate(CubeBytes.of(launch.platform), 1)
    cube = {MEMORIES[i]: (used, size) for i, size in sizes if (used := _most_used(launch, i))}
    shorter = min(computing, copying)
    return Summary(
        kernel=launch.name,
        platform=launch.platform.name,
        estimated_us=schedule.ns / 1e3,
        bytes_read=read,
        bytes_written=written,
        bandwidth_used=(read + written) / ns / schedule.bandwidth,
        ub_bytes=_most_used(launch, 0),
        ub_available=launch.platform.ub_bytes,
        cores=len(times),
        cores_available=cores_of(launch),
        balance=float(np.mean(times)) / max(times) if times else 1.0,
        busy=busy,
        bounding_pipe=max(busy, key=busy.__getitem__) if times else None,
        overlap=abs(round(both / shorter, 6)) if shorter else None,
        cube_bytes=cube,
    )


def _most_used(launch: Recorded, memory: int) -> int:
    regions = (each for _, regions, _ in launch.blocks for each in regions)
    return max((each[0] + each[1] for each in regions if each[5] == memory), default=0)


def _works(block: Block) -> bool:
    return bool((block.work["kind"] < BARRIER).any())


def _time(blocks: list[Block], *pipes: int) -> float:
    """How long any of the pipes works, summed over the blocks."""
    total = 0.0
    for block in blocks:
        chosen = np.isin(block.work["pipe"], pipes) & (block.work["kind"] < BARRIER)
        starts, ends = np.sort(np.array([block.start, block.end])[:, 1:][:, chosen])
        total += (ends - np.maximum(starts, np.concatenate([[0], ends])[:-1])).sum()
    return float(total)
