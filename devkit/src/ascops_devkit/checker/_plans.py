"""Runs an operator's plan under the checker."""

import functools
from collections.abc import Callable, Sequence

from ascops import Array, Launch, Plan, PluginError
from ascops_devkit._memory import Memory
from ascops_devkit.checker._program import Parameter, Program, Source, load
from ascops_devkit.checker._run import NULL, Step, fails, run

_POINTER = Parameter(None, True, len(NULL))


_Load = Callable[[Source, int], Program]
_WITH_SIBLINGS = functools.partial(load, with_siblings=True)


def run_plan(
    plan: Plan, arrays: Sequence[Array | None], load: _Load = _WITH_SIBLINGS, *, strict: bool
) -> None:
    kernels = " and ".join(dict.fromkeys(launch.kernel for launch in plan.launches))
    what = f"{kernels or 'a plan with no launch'} ({plan.variant})"
    run(what, plan.platform, *_lay_out(plan, arrays, load), strict=strict)


def has_findings(plan: Plan, arrays: Sequence[Array | None], load: _Load, *, strict: bool) -> bool:
    """Quicker than catching what `run_plan` raises."""
    return fails(plan.platform, *_lay_out(plan, arrays, load), strict=strict)


def _lay_out(plan: Plan, arrays: Sequence[Array | None], load: _Load) -> tuple[Memory, list[Step]]:
    memory, buffers = Memory.of_plan(plan, arrays)
    steps = []
    for launch in plan.launches:
        program = load(Source(launch.source, launch.kernel), plan.platform.arch)
        _check_entry(launch, program)
        arguments = [*(buffers.get(name, NULL) for name in launch.args), bytes(launch.tiling)]
        steps.append(
            Step(program, arguments, launch.cores, False, launch.ub_bytes, name=launch.kernel)
        )
    return memory, steps


def _check_entry(launch: Launch, program: Program) -> None:
    tiling = Parameter(None, False, len(bytes(launch.tiling)))
    if program.parameters != (*[_POINTER] * len(launch.args), tiling):
        raise PluginError(
            f"{launch.kernel} in {launch.source} no longer takes {len(launch.args)} GM_ADDRs and a "
            f"tiling struct of {tiling.nbytes} bytes; restart Python, so that it is planned again"
        )
