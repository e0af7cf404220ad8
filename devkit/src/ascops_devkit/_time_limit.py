"""Limits on time. Only a signal can stop a kernel, so they work in the main thread alone."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class TimeUp(BaseException):
    """No handler of errors may take it for one."""


@contextmanager
def time_limit(seconds: float, *, wall: bool = False) -> Iterator[None]:
    """Raises `TimeUp`; 0 is no limit.

    Unless `wall`, it counts this process's own time, so that a busy machine cannot trip it.
    """
    if not seconds:
        yield
        return

    def expire(*_: object) -> None:
        raise TimeUp

    timer = signal.ITIMER_REAL if wall else signal.ITIMER_VIRTUAL
    number = signal.SIGALRM if wall else signal.SIGVTALRM
    handler = signal.signal(number, expire)
    outer = signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, *outer)
        signal.signal(number, handler)
