"""Threads that each sample and multiply pieces of their own.

The BLAS's threads spin for about a tenth of a second after a product, so a kernel that runs between
two products finds every other CPU taken. Keeping the BLAS to one thread avoids that, and a piece's
samples are still in the cache of the CPU that multiplies them.
"""

import contextlib
import contextvars
import functools
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

import ascops

T = TypeVar("T")

_MOST_THREADS = 64


def for_each(function: Callable[[T], None], items: Generator[T, None, None], count: int) -> None:
    """Call `function` on each of `count` items, on as many threads as the current back end has."""
    with ascops.using() as target:
        backend = target.backend
    threads = min(backend.threads if isinstance(backend, ascops.CpuBackend) else 1, count)
    taking = threading.Lock()

    def work() -> None:
        try:
            while True:
                with taking:
                    item = next(items, None)
                if item is None:
                    return
                function(item)
        finally:  # After an error or an interrupt, the others stop too.
            with taking:
                items.close()

    turn, pool = _helpers(os.getpid())
    # The limit is the whole process's, so a second caller leaves it alone and works by itself.
    if threads < 2 or not turn.acquire(blocking=False):
        work()
        return
    futures: list[Future[None]] = []
    with contextlib.ExitStack() as stack:
        stack.callback(turn.release)
        stack.enter_context(_blas().limit(limits=1))
        stack.callback(wait, futures)
        with contextlib.suppress(RuntimeError):  # No thread can start: Python is exiting.
            for _ in range(min(threads, _MOST_THREADS) - 1):
                futures.append(pool.submit(contextvars.copy_context().run, work))
        work()
    for future in futures:
        future.result()


@functools.cache
def _helpers(_process: int) -> "tuple[threading.Lock, ThreadPoolExecutor]":
    """For each process, since a child of fork has none of its parent's threads."""
    return threading.Lock(), ThreadPoolExecutor(_MOST_THREADS, "ascops_conv")


@functools.cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
