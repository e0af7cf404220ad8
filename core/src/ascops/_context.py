"""The back end and platform that calls use."""

import functools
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
