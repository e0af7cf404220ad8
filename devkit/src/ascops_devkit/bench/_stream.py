"""Times a stream of shapes, each of which is new."""

import dataclasses
import random
import time
from collections.abc import Callable, Sequence

import numpy as np

import ascops
from ascops_devkit.bench._agreement import disagreement
from ascops_devkit.bench._benchmark import FRESH, Benchmark, Peer, Run, Stream, threads
from ascops_devkit.bench._race import as_runs, is_installed, ours_of, outputs_of
from ascops_devkit.bench._result import LAST_THIRD, OURS, WHOLE, Result, Timing
from ascops_devkit.bench._timing import without_garbage_collection

_PASSES = 3


def follow(operator: str, case: str, stream: Stream, wanted: Callable[[str], bool]) -> Result:
    sizes = random.Random(0).sample(stream.sizes, len(stream.sizes))
    benchmarks = list(map(stream.benchmark, sizes))
    result = Result(operator, case, threads(), through_torch=benchmarks[0].layer is not None)
    ours = ours_of(benchmarks[0])
    if not is_installed(ours, result):
        return result
    runs = [_run(ours_of(each), each) for each in benchmarks]
    passes = []
    with ascops.using() as target:
        for number in range(_PASSES):  # Nothing has been planned for a platform of a new name.
            name = f"{target.platform.name} {case} {number}"
            with ascops.using(platform=dataclasses.replace(target.platform, name=name)):
                passes.append(_times(ours, runs, benchmarks))
    new, repeated = np.min(passes, axis=0).T
    late = slice(-len(sizes) // 3, None)
    result.over_repeated = {
        WHOLE: float(new.sum() / repeated.sum()),
        LAST_THIRD: float(new[late].sum() / repeated[late].sum()),
    }
    result.timings = [Timing(OURS, FRESH, float(new.mean()))]

    for index, peer in enumerate(benchmarks[0].peers):
        if wanted(peer.name) and is_installed(peer, result):
            theirs = [_run(each.peers[index], each) for each in benchmarks]
            outputs = outputs_of(ours, runs[0]), outputs_of(peer, theirs[0])
            if problem := disagreement(*outputs, benchmarks[0].agree):
                result.problems[peer.name] = problem
            else:
                times = [_times(peer, theirs, benchmarks, calls=1) for _ in range(_PASSES)]
                result.timings += [Timing(peer.name, FRESH, float(np.min(times, 0).mean()))]
    return result


def _run(peer: Peer, benchmark: Benchmark) -> Run:
    with peer.context():
        inputs = benchmark.inputs if peer.inputs is None else peer.inputs
        return as_runs(peer.prepare(*inputs))[FRESH]()


def _times(
    peer: Peer, runs: Sequence[Run], benchmarks: Sequence[Benchmark], calls: int = 2
) -> list[list[float]]:
    """Of each shape's first calls. Each finds its inputs in the cache, as a next layer would."""
    clock, times = time.perf_counter, list[list[float]]()
    with without_garbage_collection(), peer.context():
        for run, benchmark in zip(runs, benchmarks, strict=True):
            arrays = [each for each in benchmark.inputs if isinstance(each, np.ndarray)]
            lines = [each.ravel("K").view(np.uint8)[::64] for each in arrays]
            times.append([])
            for _ in range(calls):
                for each in lines:
                    each.tobytes()
                start = clock()
                run()
                times[-1].append(clock() - start)
    return times
