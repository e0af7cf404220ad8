"""Changes the back end and platform that calls use."""

from collections.abc import Iterator
from contextlib import contextmanager

from ascops import _platforms
from ascops._backends import Backend
from ascops._context import Target, current, target_for
from ascops._platforms import Platform
from ascops._registry import backend_named


@contextmanager
def using(
    backend: str | Backend | None = None, platform: str | Platform | None = None
) -> Iterator[Target]:
    """Run this thread's calls, inside the block, on another back end or platform.

    What is left out stays as it is, except that a new back end brings its default platform.
    """
    outer = current.get()
    if backend is None:
        backend = outer.backend
    elif not isinstance(backend, Backend):
        backend = backend_named(backend)
    if platform is None and backend is outer.backend:
        platform = outer.platform
    asked = None if platform is None else _platforms.platform(platform)
    target = target_for(backend, backend.choose_platform(asked))
    token = current.set(target)
    try:
        yield target
    finally:
        current.reset(token)
