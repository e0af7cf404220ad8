"""Runs an operator's plan under the checker."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ascops import Launch, Plan, PluginError
from ascops_devkit._memory import Memory
from ascops_devkit.checker._program import Compiled, Parameter, launch_shape, load
from ascops_devkit.checker._run import NULL, Step, fails, run

_POINTER = Parameter(None, True, len(NULL))


_Load = Callable[..., Compiled]
_WITH_SIBLINGS = functools.partial(load, with_siblings=True)


def run_plan(
    plan: Plan, arrays: Sequence[Any], load: _Load = _WITH_SIBLINGS, *, strict: bool
) -> None:
    kernels = " and ".join(dict.fromkeys(launch.kernel for launch in plan.launches))
    what = f"{kernels or 'a plan with no launch'} ({plan.variant})"
    run(what, plan.platform, *_lay_out(plan, arrays, load), strict=strict)


def has_findings(plan: Plan, arrays: Sequence[Any], load: _Load, *, strict: bool) -> bool:
    """Quicker than catching what `run_plan` raises."""
    return fails(plan.platform, *_lay_out(plan, arrays, load), strict=strict)


def _lay_out(plan: Plan, arrays: Sequence[Any], load: _Load) -> tuple[Memory, list[Step]]:
    memory, pointers = Memory.of_plan(plan, arrays)
    steps = []
    for launch, own in zip(plan.launches, pointers, strict=True):
        shape = launch_shape((launch.cores, 1, 1), (0, 0, 0), launch.dynamic_ub_bytes)
        loader = functools.partial(load, takes_shape=True) if shape else load
        compiled = loader(launch.program, plan.platform.arch)
        struct = [] if isinstance(launch.tiling, bytes | None) else [bytes(launch.tiling)]
        _check_entry(launch, compiled.parameters[len(shape) :], len(own), struct)
        _check_cores(launch, compiled.task(launch.key).mix)
        addresses = [NULL if i is None else i for i in own]
        steps.append(Step(launch, compiled, [*shape, *addresses, *struct]))
    return memory, steps


def _check_cores(launch: Launch, mix: tuple[int, int]) -> None:
    """A project's launch leaves it to the entry."""
    if mix != launch.mix and not (launch.takes_turns and launch.mix == (0, 1)):
        raise PluginError(
            f"a launch and its entry must agree on the cube and vector cores of a block: "
            f"{launch.kernel} in {launch.source} has {mix}, and its launch {launch.mix}; "
            f"an entry marked __cube__ is launched with cube="
        )


def _check_entry(
    launch: Launch, parameters: tuple[Parameter, ...], pointers: int, struct: list[bytes]
) -> None:
    values = [Parameter(None, False, len(each)) for each in struct]
    if parameters != (*[_POINTER] * pointers, *values):
        tiling = "".join(f" and a tiling struct of {each.nbytes} bytes" for each in values)
        raise PluginError(
            f"{launch.kernel} in {launch.source} does not take {pointers} GM_ADDRs{tiling}, as its "
            f"launch says; if it has been edited, restart Python, so that it is planned again"
        )
