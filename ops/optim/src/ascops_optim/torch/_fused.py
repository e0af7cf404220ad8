"""The base of optimizers that take one launch for many parameters."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import ascops
from ascops import Array
from ascops_optim.torch._optimizer import MOST_AXES, Optimizer, Work

_MOST_MEMBERS = 4096  # Of a list.


class _Rehearsal(ascops.Backend):
    """Lets a call make all its checks, and runs no kernel."""

    name, platforms = "rehearsal", ("host", "ascend910b", "ascend950")

    def prepare(self, operator: Any, plan: ascops.Plan) -> Callable[[Any], None]:
        return lambda arrays: None


_REHEARSAL = _Rehearsal()


class Fused(Optimizer):
    def _launch(self, batch: list[Work], lists: list[tuple[Array, ...]]) -> None:
        """`lists` are the parameters, the gradients, and then the tensors of the layout."""
        raise NotImplementedError

    def _kind(self, work: Work) -> object:
        """What the parameters of one launch must share, beside their group and their dtype."""
        return None

    def _step_all(self, work: list[Work]) -> None:
        alike: dict[Any, list[Work]] = defaultdict(list)
        for each in work:
            alike[id(each.options), each.array.dtype, self._kind(each)].append(each)
        made = [self._missing(each) for each in work]
        launches = []
        for some in alike.values():
            for start in range(0, len(some), _MOST_MEMBERS):
                batch = some[start : start + _MOST_MEMBERS]
                launches.append((batch, list(zip(*map(_arrays, batch), strict=True))))
        with ascops.using() as target, ascops.using(_REHEARSAL, target.platform):
            for launch in launches[1:]:  # Nothing is written before the first makes its own checks.
                self._launch(*launch)
        for launch in launches:
            self._launch(*launch)
        for each, tensors in zip(work, made, strict=True):
            self._record(each, tensors)


def _arrays(work: Work) -> list[Array]:
    param, _, *state = arrays = work.in_memory_order(work.grad)
    if param.ndim > MOST_AXES and all(each.flags.c_contiguous for each in (param, *state)):
        return [each.reshape(-1) for each in arrays]
    return arrays
