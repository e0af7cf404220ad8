"""Runs one benchmark: prepares the contenders, checks that they agree, and times them."""

import dataclasses
import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from ascops import Array
from ascops_devkit.bench._agreement import disagreement
from ascops_devkit.bench._benchmark import (
    FRESH,
    REUSED,
    Benchmark,
    Peer,
    Run,
    Runs,
    UnsupportedError,
    as_tuple,
    is_state,
    runs_of,
    started,
    threads,
)
from ascops_devkit.bench._copy import KINDS, Copy
from ascops_devkit.bench._result import BEYOND_CACHE_BYTES, COPY, OURS, Result, Timing
from ascops_devkit.bench._timing import Entry, medians

_COPY = Copy()


def race(
    operator: str,
    case: str,
    benchmark: Benchmark,
    *,
    seconds: float,
    outputs: Collection[str] = (REUSED, FRESH),
    wanted: Callable[[str], bool] = bool,
) -> Result:
    result = Result(operator, case, threads(), through_torch=benchmark.layer is not None)
    peers = [peer for peer in benchmark.peers if wanted(peer.name) and is_installed(peer, result)]
    if "torch._dynamo" in sys.modules:  # After a few shapes of one function, it stops compiling.
        sys.modules["torch"].compiler.reset()

    ours = ours_of(benchmark)
    entries = list(_entries(benchmark, ours, outputs)) if is_installed(ours, result) else []
    if not entries:
        return result
    expected = outputs_of(ours, entries[0].run)
    for peer in peers:
        try:
            theirs = list(_entries(benchmark, peer, [entry.outputs for entry in entries]))
            problem = _problem(benchmark, expected, peer, theirs)
            if problem and _agrees_in_float32(benchmark, peer.name):
                result.inexact[peer.name], problem = problem, ""
        except UnsupportedError as error:
            result.missing[peer.name] = str(error)
        except Exception as error:  # One broken peer must not cost the whole run.
            result.problems[peer.name] = f"{type(error).__name__}: {error}".partition("\n")[0]
        else:
            if problem:
                result.problems[peer.name] = problem
            else:
                entries += theirs

    arrays = [each for each in (*benchmark.inputs, *expected) if isinstance(each, np.ndarray)]
    result.bytes_moved = benchmark.bytes_moved or sum(array.nbytes for array in arrays)
    if wanted(COPY) and result.bytes_moved >= BEYOND_CACHE_BYTES:
        entries += _copies(result.bytes_moved // 2, {entry.outputs for entry in entries})
    result.timings = _fastest(medians(entries, seconds))
    return result


def _problem(
    benchmark: Benchmark, expected: Sequence[Array], peer: Peer, theirs: Iterable[Entry]
) -> str:
    results = (outputs_of(peer, each.run) for each in theirs)
    problems = [disagreement(expected, each, benchmark.agree) for each in results]
    return next(filter(None, problems), "")


def _agrees_in_float32(benchmark: Benchmark, name: str) -> bool:
    """Leaving out a peer for how it rounds would flatter us."""
    if benchmark.in_float32 is None:
        return False
    twin = benchmark.in_float32()
    ours, kinds = ours_of(twin), (REUSED, FRESH)
    expected = outputs_of(ours, next(_entries(twin, ours, kinds)).run)
    named = (peer for peer in twin.peers if peer.name == name)
    return any(not _problem(twin, expected, peer, _entries(twin, peer, kinds)) for peer in named)


def ours_of(benchmark: Benchmark) -> Peer:
    if benchmark.layer:
        return dataclasses.replace(benchmark.layer, name=OURS)
    return Peer(OURS, functools.partial(runs_of, benchmark.ours))


def is_installed(peer: Peer, result: Result) -> bool:
    """Before our first call, so that we share PyTorch's threads as we would in a user's program."""
    if absent := [name for name in peer.needs if importlib.util.find_spec(name) is None]:
        result.missing[peer.name] = f"not installed: {', '.join(absent)}"
        return False
    for name in peer.needs:
        importlib.import_module(name)
    return True


def _entries(benchmark: Benchmark, peer: Peer, outputs: Collection[str]) -> Iterator[Entry]:
    inputs = [
        value.copy(order="K") if is_state(benchmark, value) else value
        for value in (benchmark.inputs if peer.inputs is None else peer.inputs)
    ]
    with peer.context():
        made = started(benchmark, as_runs(peer.prepare(*inputs)), outputs)
    for kind, run in made.items():
        yield Entry(
            peer.name, kind, run, peer.context, field=None if peer.name == OURS else "peers"
        )


def as_runs(prepared: Run | Runs) -> Runs:
    return prepared if isinstance(prepared, Mapping) else {FRESH: lambda: prepared}


def outputs_of(peer: Peer, run: Run) -> tuple[Array, ...]:
    with peer.context():
        arrays = tuple(peer.to_array(each) for each in as_tuple(run()) if each is not None)
    return as_tuple(peer.result(*arrays)) if peer.result else arrays


def _copies(size: int, outputs: Collection[str]) -> Iterator[Entry]:
    source = np.ones(size, np.uint8)  # Written, so that its pages are real.
    target = _COPY(source, kind=KINDS[0], threads=threads())
    for method in KINDS:
        fresh = functools.partial(_COPY, source, kind=method, threads=threads())
        for kind, run in ((REUSED, functools.partial(fresh, out=target)), (FRESH, fresh)):
            if kind in outputs:
                yield Entry(COPY, kind, run, method=method, field=COPY)


def _fastest(times: Mapping[Entry, float]) -> list[Timing]:
    best: dict[tuple[str, str], Timing] = {}
    for entry, seconds in times.items():
        key = (entry.contender, entry.outputs)
        if key not in best or seconds < best[key].seconds:
            best[key] = Timing(entry.contender, entry.outputs, seconds, entry.method)
    return list(best.values())
