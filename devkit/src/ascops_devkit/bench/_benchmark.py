"""A benchmark, and the peers that it is timed beside."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import ascops
from ascops import Array, Shape

REUSED, FRESH = "reused", "fresh"
_PERIOD = 1_000_003  # A prime, so that rows differ.

Run = Callable[[], Any]
Runs = Mapping[str, Callable[[], Run]]
"""For "reused" or "fresh" outputs, what makes the function to time."""


@dataclass(frozen=True)
class Peer:
    """Another implementation of a benchmark's work."""

    name: str
    prepare: Callable[..., Run | Runs]
    """Untimed. It takes the inputs and gives the function to time, which returns an array or a
    tuple, in the order of our outputs."""
    _: KW_ONLY
    needs: Sequence[str] = ()
    """The modules that must be installed."""
    inputs: Sequence[Any] | None = None
    """The same data, for a peer that takes it in another order or layout."""
    result: Callable[..., Any] | None = None
    """Untimed. It takes the peer's outputs, as arrays, and gives them in our layout."""
    context: Callable[[], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext
    """Entered, untimed, around the peer's calls."""
    to_array: Callable[[Any], Array] = np.asarray


@dataclass(frozen=True)
class Benchmark:
    """One piece of work, done by us and by each peer."""

    inputs: Sequence[Any]
    ours: Callable[..., Any]
    """It takes the inputs. If it has a parameter `out`, it is also timed writing to the outputs
    that it returned before."""
    peers: Sequence[Peer] = ()
    _: KW_ONLY
    state: Sequence[Array] = ()
    """The inputs that are updated in place. Each contender gets its own copy."""
    allocates: bool = False
    """Whether a call with `state` also makes a large new output, and so counts as fresh."""
    bytes_moved: int | None = None
    """Read plus written, for the copy; by default, the size of the inputs and outputs."""
    agree: Callable[[Array, Array], bool] | None = None
    """Whether our output and a peer's agree, where they need not be close: random samples."""
    layer: Peer | None = None
    """Our side through PyTorch, which is then timed in the place of `ours`."""
    in_float32: "Callable[[], Benchmark] | None" = None
    """The same case. A peer that agrees there does our work, however it rounds in 16 bits."""


@dataclass(frozen=True)
class Stream:
    """A benchmark for each size, which is timed on its first call."""

    benchmark: Callable[[int], Benchmark]
    sizes: Sequence[int] = range(1, 700)


class UnsupportedError(Exception):
    """The peer has no kernel for this case."""


def normal(shape: Shape | int, dtype: DTypeLike = "float32", *, seed: int = 0) -> Array:
    """Standard normal data. A large array repeats itself, which is far quicker than drawing it."""
    size = int(np.prod(shape))
    drawn = np.random.default_rng(seed).standard_normal(min(size, _PERIOD), np.float32)
    return np.resize(drawn.astype(dtype), shape)


def runs_of(function: Callable[..., Any], *arguments: Any) -> Runs:
    fresh = functools.partial(function, *arguments)
    runs: dict[str, Callable[[], Run]] = {FRESH: lambda: fresh}
    if "out" in inspect.signature(function).parameters:
        runs[REUSED] = lambda: functools.partial(fresh, out=fresh())
    return runs


def is_state(benchmark: Benchmark, value: Any) -> bool:
    return isinstance(value, np.ndarray) and any(
        np.may_share_memory(value, array) for array in benchmark.state
    )


def started(benchmark: Benchmark, runs: Runs, outputs: Collection[str]) -> dict[str, Run]:
    """The function to time, for each of these kinds of outputs that a contender has."""
    if benchmark.state:  # The plain call writes where it wrote before.
        runs = {FRESH if benchmark.allocates else REUSED: runs[FRESH]}
    return {kind: runs[kind]() for kind in (REUSED, FRESH) if kind in outputs and kind in runs}


def as_tuple(outputs: Any) -> tuple[Any, ...]:
    return tuple(outputs) if isinstance(outputs, tuple | list) else (outputs,)


def threads() -> int:
    """The CPU's threads, for us and for every peer."""
    with ascops.using() as target:
        backend = target.backend
    return (backend if isinstance(backend, ascops.CpuBackend) else ascops.CpuBackend()).threads
