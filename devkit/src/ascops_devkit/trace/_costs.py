"""What each piece of work costs. docs/timeline.md explains the model."""

import dataclasses
import reprlib
from dataclasses import dataclass

import numpy as np

from ascops import ArgumentError, Array, Platform
from ascops_devkit.checker._recording import BARRIER, FIX, MTE1, MTE2, MTE3, THREADS, M, S, V

CAVEAT = "Every time is a model's estimate, uncalibrated against hardware."

_REPEAT = 256
_WARP = 32


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The model's constants. All but the bandwidth of global memory are round guesses."""

    gm_bytes_per_ns: float | None = None
    """Shared by all cores. By default the vendor's figure: 1,800 on a 910B, else 1,600."""
    core_bytes_per_ns: float = 100
    """The most that one transfer gets."""
    copy_ns: float = 100
    """Before a copy's first byte moves."""
    row_ns: float = 2
    """The least for each row of a copy."""
    vector_ns: float = 10
    """To start a vector call or function."""
    repeat_ns: float = 1
    """For each 256 bytes written or 512 read, or each instruction on registers."""
    warp_ns: float = 4
    """For each 32 loads and stores of SIMT threads."""
    issue_ns: float = 5
    """For the scalar unit to hand a call to its pipe."""
    scalar_ub_ns: float = 5
    """For each scalar access to UB."""
    scalar_gm_ns: float = 50
    """For each scalar access to global memory."""
    cycle_ns: float = 0.6
    """For each cycle that the vendor's tables give a cube core's call."""
    cube_ns: float = 10
    """To start a call on MTE1 or M."""
    signal_ns: float = 100
    """From a cross-core flag's last set to the end of its wait."""

    def __post_init__(self) -> None:
        for name, value in dataclasses.asdict(self).items():
            if name == "gm_bytes_per_ns" and value is None:
                continue
            if not isinstance(value, int | float) or not 1e-3 <= value <= 1e6:
                raise ArgumentError(
                    f"{name} must be a number from 0.001 to 1,000,000: it is {reprlib.repr(value)}"
                )

    def _bandwidth(self, platform: Platform) -> float:
        return self.gm_bytes_per_ns or (1800 if platform.arch == 2201 else 1600)


def price(work: Array, costs: Costs) -> tuple[Array, Array, Array]:
    """For each piece: its start-up, the least time after that, and the bytes that it transfers."""
    pipe, kind = work["pipe"], work["kind"]
    repeats = np.ceil(np.maximum(work["ub_written"], work["ub_read"] / 2) / _REPEAT)
    warps = np.ceil((work["gm_pieces"] + work["ub_pieces"]) / _WARP)
    inner, copy = np.isin(pipe, (MTE1, M)), np.isin(pipe, (MTE2, MTE3, FIX))
    startup = np.select(
        [kind >= BARRIER, pipe == V, inner, copy],
        [0.0, costs.vector_ns, costs.cube_ns, costs.copy_ns],
    )
    least = np.select(
        [kind >= BARRIER, kind == THREADS, pipe == S, pipe == V],
        [
            0.0,
            warps * costs.warp_ns,
            work["ub_pieces"] * costs.scalar_ub_ns + work["gm_pieces"] * costs.scalar_gm_ns,
            np.where(work["count"], work["count"], repeats) * costs.repeat_ns,
        ],
        np.maximum(work["gm_pieces"] * costs.row_ns, work["count"] * costs.cycle_ns),
    )
    return startup, least, np.where(pipe == S, 0, work["gm_read"] + work["gm_written"])
