"""The `checked` back end."""

from collections.abc import Callable

from ascops import Array, Backend, Operator, Plan


class CheckedBackend(Backend):
    """The kernel sources, compiled on first use, on a model of the chip that reports faults."""

    name = "checked"
    platforms = ("ascend950", "ascend910b", "host")

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Array | None, ...]], None]:
        # Every process that looks an operator up imports this file, and few use the checker.
        from ascops_devkit.checker._plans import run_plan

        return lambda arrays: run_plan(plan, arrays)
