"""Gives each operator a process of its own, so that no crash or hang ends a run of many."""

import contextlib
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

T = TypeVar("T")
Send = Callable[[Any], None]


class Ended:
    """The last message for an item."""

    def __init__(self, status: int) -> None:
        self.status = status
        """The process's exit status; negative for a signal."""


def messages(
    work: Callable[[T, Send], None], items: Sequence[T], jobs: int
) -> Iterator[tuple[int, Any]]:
    """Run `work` on each item. Yield the item's number with all that it sends, then an `Ended`."""
    # A new interpreter's imports would take as long as the check of a small operator.
    context = multiprocessing.get_context("fork")
    waiting = list(enumerate(items))[::-1]
    running: dict[Any, tuple[int, BaseProcess]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                number, item = waiting.pop()
                ours, theirs = context.Pipe(duplex=False)
                process: BaseProcess = context.Process(
                    target=_serve, args=(work, item, theirs, [ours, *running])
                )
                process.start()
                theirs.close()
                running[ours] = number, process
            for pipe in wait(list(running)):
                assert isinstance(pipe, Connection)
                number, process = running[pipe]
                try:
                    message = pipe.recv()
                except (EOFError, OSError):
                    message = Ended(_end(process, grace=10))
                    del running[pipe]
                    pipe.close()
                yield number, message
    finally:
        for _, process in running.values():
            _end(process, grace=0)


def _serve(
    work: Callable[[T, Send], None], item: T, pipe: Connection, inherited: list[Connection]
) -> None:
    for each in inherited:  # So that it ends at its next message, if the command is killed.
        each.close()
    os.setpgid(0, 0)  # So that its compilers end with it.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.dup2(2, 1)  # What a kernel prints must not enter the report.
    with pipe, contextlib.suppress(BrokenPipeError):
        work(item, pipe.send)


def _end(process: BaseProcess, grace: float) -> int:
    assert process.pid
    wait([process.sentinel], grace)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
    return process.exitcode or 0
