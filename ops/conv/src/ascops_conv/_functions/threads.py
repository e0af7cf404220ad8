"""Threads that each sample and multiply pieces of their own.

The BLAS's threads spin for about a tenth of a second after a product, so a kernel that runs between
two products finds every other CPU taken. Keeping the BLAS to one thread avoids that, and a piece's
samples are still in the cache of the CPU that multiplies them.
"""

import contextlib
import contextvars
import functools
import os
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from threadpoolctl import ThreadpoolController

import ascops

Task = Callable[[], None]

_MOST_THREADS = 64


def run_all(tasks: Generator[Task, None, None], count: int) -> None:
    """Run `count` tasks, on as many threads as the current back end has."""
    with _one_blas_thread(os.getpid()):
        threads = min(_threads(), count, _MOST_THREADS)
        if threads > 1:
            _share(tasks, _pool(os.getpid(), sys.float_info.min / 2 == 0), threads)
        else:
            for task in tasks:
                task()


def _threads() -> int:
    with ascops.using() as target:
        backend = target.backend
        return backend.usable_threads() if isinstance(backend, ascops.CpuBackend) else 1


def _share(tasks: Generator[Task, None, None], pool: ThreadPoolExecutor, threads: int) -> None:
    taking = threading.Lock()

    def work() -> None:
        try:
            while True:
                with taking:
                    task = next(tasks, None)
                if task is None:
                    return
                task()
        finally:  # After an error or an interrupt, the others stop too.
            with taking:
                tasks.close()

    futures: list[Future[None]] = []
    try:
        with contextlib.suppress(RuntimeError):  # No thread can start: Python is exiting.
            for _ in range(threads - 1):
                futures.append(pool.submit(contextvars.copy_context().run, work))
        work()
    finally:
        # A helper that has not started is waiting behind another caller's.
        futures = [future for future in futures if not future.cancel()]
        wait(futures)
    for future in futures:
        future.result()


class _OneBlasThread:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._lock = threading.Lock()
        self._callers = 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                self._before = [each.get_num_threads() for each in self._libraries]
                for each in self._libraries:
                    each.set_num_threads(1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                for each, threads in zip(self._libraries, self._before, strict=True):
                    each.set_num_threads(threads)


@functools.cache
def _one_blas_thread(_process: int) -> _OneBlasThread:
    """For each process, since a child of fork has none of its parent's threads."""
    return _OneBlasThread()


@functools.cache
def _pool(_process: int, _flushes: bool) -> ThreadPoolExecutor:
    """A thread flushes subnormals to zero for good if the one that started it did."""
    return ThreadPoolExecutor(_MOST_THREADS, "ascops_conv")
