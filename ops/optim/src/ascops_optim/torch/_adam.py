"""PyTorch's Adam and AdamW."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch

from ascops import ArgumentError, Array, Shape
from ascops.front import shown
from ascops_optim._functions.descent import BETAS, fused_adamw_step
from ascops_optim._shared.hyperparameters import Rule, amount, flag, ignored, off
from ascops_optim.torch._fused import Fused
from ascops_optim.torch._optimizer import Group, Layout, State, Work, count_in_tensor, step_count

_STATE = ("exp_avg", "exp_avg_sq", "max_exp_avg_sq")
_DECOUPLED = "decoupled_weight_decay"


class Adam(Fused):
    """`torch.optim.Adam`. Its state is float32, whatever the parameters are."""

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **dict.fromkeys(("lr", "eps", "weight_decay"), amount),
        "betas": BETAS,
        **dict.fromkeys(("amsgrad", "maximize", _DECOUPLED), flag),
        **dict.fromkeys(("foreach", "fused"), ignored),
        **dict.fromkeys(("capturable", "differentiable"), off),
    }
    _KIN, _SIGNS = "torch.optim.Adam or AdamW", ("betas", "amsgrad")

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        defaults = {
            "lr": lr,
            "betas": betas,
            "eps": eps,
            "weight_decay": weight_decay,
            "amsgrad": amsgrad,
            "maximize": maximize,
            "foreach": foreach,
            "capturable": capturable,
            "differentiable": differentiable,
            "fused": fused,
            _DECOUPLED: decoupled_weight_decay,
        }
        super().__init__(params, defaults)

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        return dict.fromkeys(_STATE[: 3 if options["amsgrad"] else 2], (shape, torch.float32))

    def _checked(self, name: str, param: torch.Tensor, options: Group) -> Work:
        work = super()._checked(name, param, options)
        if state := self.state.get(param):
            _steps_taken(name, state)
        return work

    def _launch(self, batch: list[Work], lists: list[tuple[Array, ...]]) -> None:
        options = batch[0].options
        fused_adamw_step(
            *lists,
            steps=[int(self.state.get(each.param, {}).get("step", 0)) + 1 for each in batch],
            decoupled=options[_DECOUPLED],
            **{key: options[key] for key in ("lr", "betas", "eps", "weight_decay", "maximize")},
        )

    def _count(self, state: State, options: Group) -> None:
        count_in_tensor(state)

    def _restore(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        # As in PyTorch, a tensor outlasts its option.
        held = {"amsgrad": group["amsgrad"] or _STATE[2] in saved}
        step = step_count(_steps_taken(name, saved))
        return {"step": step} | self._copy(name, param, group | held, saved)


class AdamW(Adam):
    """`torch.optim.AdamW`. Its state is float32, whatever the parameters are."""

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            *(params, lr, betas, eps, weight_decay, amsgrad),
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:
            group[_DECOUPLED] = True

    def _check_kind(self, number: int, group: Group) -> None:
        super()._check_kind(number, group)
        if not group.get(_DECOUPLED, True) and group.get("weight_decay"):
            raise ArgumentError(
                f"state_dict must not have Adam's weight decay, so load it into Adam: its group "
                f"{number} has a weight_decay of {shown(group['weight_decay'])}, not decoupled"
            )


def _steps_taken(name: str, state: State) -> float:
    step = state.get("step")
    count = step.item() if isinstance(step, torch.Tensor) and step.numel() == 1 else step
    if not (isinstance(count, int | float) and 0 <= count < 1 << 62 and count % 1 == 0):
        raise ArgumentError(f"step of {name} must be a whole number from 0: it is {shown(step)}")
    return count
