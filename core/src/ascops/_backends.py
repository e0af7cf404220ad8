"""What runs a plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from ascops._plan import Plan
from ascops._platforms import Platform, platform

Runner = Callable[[tuple[Any, ...]], None]


class Backend(ABC):
    """A way to run kernels. The first line of a subclass's docstring shows in `ascops list`."""

    name: str
    platforms: tuple[str, ...]
    """The first is the default. A user's own platform may have the `arch` of any."""

    def choose_platform(self, asked: Platform | None) -> Platform:
        """The platform to plan for, on entering `using`. A device's back end asks the device."""
        return asked or platform(self.platforms[0])

    @abstractmethod
    def prepare(self, operator: Any, plan: Plan) -> Runner:
        """A function that runs the plan, on `plan.scratch_bytes` of its own. The core caches it.

        It takes the arrays of `plan.tensors`, in that order, which the core has checked against
        the plan: None for an absent one, and a tuple for a list. It may be called from several
        threads at once. `operator` is the `Operator` that made the plan.
        """
