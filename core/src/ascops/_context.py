"""The back end and platform that calls use."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ascops import _platforms
from ascops._backends import Backend
from ascops._cpu import CPU
from ascops._errors import ArgumentError, either
from ascops._platforms import HOST, Platform


@dataclass(frozen=True, eq=False)
class Target:
    """Compared by identity, which is quick; `_target` gives equal ones the same identity."""

    backend: Backend
    platform: Platform


_target = functools.lru_cache(maxsize=256)(Target)

current: ContextVar[Target] = ContextVar("ascops", default=_target(CPU, HOST))  # noqa: B039


def target_for(backend: Backend, platform: Platform) -> Target:
    if all(_platforms.platform(name).arch != platform.arch for name in backend.platforms):
        hint = "; a chip's plans run under backend='checked'" if backend.name == CPU.name else ""
        raise ArgumentError(
            f"the {backend.name} back end runs {either(backend.platforms)}: "
            f"platform is {platform.name}{hint}"
        )
    return _target(backend, platform)


@contextmanager
def using(
    backend: str | Backend | None = None, platform: str | Platform | None = None
) -> Iterator[Target]:
    """Run this thread's calls, inside the block, on another back end or platform.

    What is left out stays as it is, except that a new back end brings its default platform.
    """
    from ascops._registry import backend_named  # The registry imports this module.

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
