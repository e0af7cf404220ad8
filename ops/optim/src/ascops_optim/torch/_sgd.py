"""PyTorch's SGD."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch

from ascops import ArgumentError, Array, Shape
from ascops_optim._functions.descent import fused_sgd_step
from ascops_optim._shared.hyperparameters import Rule, amount, flag, ignored, off, refusal
from ascops_optim.torch._fused import Fused
from ascops_optim.torch._optimizer import Group, Layout, State, Work, is_first_format

_NUMBERS = ("lr", "momentum", "dampening", "weight_decay")
_BUFFER = "momentum_buffer"


class SGD(Fused):
    """`torch.optim.SGD`."""

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **dict.fromkeys(_NUMBERS, amount),
        **dict.fromkeys(("nesterov", "maximize"), flag),
        **dict.fromkeys(("foreach", "fused"), ignored),
        "differentiable": off,
    }
    _KIN, _SIGNS = "torch.optim.SGD", ("dampening", "momentum")
    _LATE = (_BUFFER,)

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float | torch.Tensor = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        defaults = {
            "lr": lr,
            "momentum": momentum,
            "dampening": dampening,
            "weight_decay": weight_decay,
            "nesterov": nesterov,
            "maximize": maximize,
            "foreach": foreach,
            "differentiable": differentiable,
            "fused": fused,
        }
        super().__init__(params, defaults)
        if nesterov and (dampening or not momentum):
            with self._naming():
                raise refusal("nesterov", "False without momentum, or with dampening", nesterov)

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        return {_BUFFER: (shape, dtype)} if options["momentum"] else {}

    def _kind(self, work: Work) -> bool:
        """Whether this is its first step with momentum."""
        return _BUFFER not in self.state.get(work.param, ())

    def _launch(self, batch: list[Work], lists: list[tuple[Array, ...]]) -> None:
        options = batch[0].options
        fused_sgd_step(
            *lists,
            nesterov=options["nesterov"] and options["momentum"] > 0,
            is_first_step=self._kind(batch[0]),
            **{key: options[key] for key in (*_NUMBERS, "maximize")},
        )

    def _count(self, state: State, options: Group) -> None:
        """PyTorch's keeps no count."""

    def _saved_state(self, saved: dict[str, Any], key: Any) -> State:
        state = super()._saved_state(saved, key)
        return {} if state.get(_BUFFER) is None else state  # Older SGDs, with no momentum.

    def _restore(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        if is_first_format(group, saved):
            raise ArgumentError(
                f"{_BUFFER} must not include the rate, so load it into KerasMomentum and save "
                f"again first: {name} is from release 0.1.0"
            )
        return self._copy(name, param, group | {"momentum": 1}, saved)
