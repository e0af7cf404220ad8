"""PyTorch's RMSProp and Keras's momentum. Both save their state as `torch.optim` reads it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch

from ascops import Array, Shape
from ascops_optim import keras_momentum_step
from ascops_optim._shared.hyperparameters import Rule, amount, flag, fraction, off
from ascops_optim.rms_prop.definition import RMS_PROP_STEP, STATE
from ascops_optim.torch._optimizer import (
    Group,
    Layout,
    Optimizer,
    State,
    count_in_tensor,
    entry,
    is_first_format,
    step_count,
)
from ascops_optim.torch._shards import borrow_shard

_SHARED: dict[str, Rule] = {
    **dict.fromkeys(("lr", "momentum", "weight_decay"), amount),
    **dict.fromkeys(("foreach", "differentiable"), off),
    "maximize": flag,
}


class RMSProp(Optimizer):
    """`torch.optim.RMSprop`. Its state is float32, whatever the parameters are."""

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **_SHARED,
        "alpha": fraction,
        "eps": amount,
        "centered": flag,
        "capturable": off,
    }
    _KIN, _SIGNS = "torch.optim.RMSprop", ("alpha", "momentum")
    _LATE = STATE[1:]

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        defaults = {
            "lr": lr,
            "alpha": alpha,
            "eps": eps,
            "weight_decay": weight_decay,
            "momentum": momentum,
            "centered": centered,
            "capturable": capturable,
            "foreach": foreach,
            "maximize": maximize,
            "differentiable": differentiable,
        }
        super().__init__(params, defaults)

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        wanted = zip(STATE, (True, options["momentum"] > 0, options["centered"]), strict=True)
        return {key: (shape, torch.float32) for key, kept in wanted if kept}

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        RMS_PROP_STEP(
            param,
            grad,
            *map(state.get, STATE),
            *(options["lr"], options["alpha"], 1 - options["alpha"], options["eps"]),
            *(options["momentum"], options["weight_decay"], -1.0 if options["maximize"] else 1.0),
        )

    def _count(self, state: State, options: Group) -> None:
        count_in_tensor(state)

    def _restore(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        is_first = is_first_format(group, saved)
        # As in PyTorch, a tensor outlasts its option. The first format had a buffer regardless.
        held = {"centered": True} if is_first else {"centered": True, "momentum": 1}
        state = self._copy(name, param, group | held, saved)
        if is_first and "momentum_buffer" in state:
            _take_rate_out(state["momentum_buffer"], group)
        return {"step": step_count(saved.get("step", 0))} | state


class KerasMomentum(Optimizer):
    """Keras's rule, in which a new `lr` takes effect gradually. It is not `torch.optim.SGD`'s.

    velocity = momentum * velocity - lr * grad; param += velocity.
    """

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **_SHARED,
        "nesterov": flag,
        "dampening": off,
        "fused": off,
    }
    _KIN, _SIGNS = "torch.optim.SGD", ("dampening", "momentum")

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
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

    def state_dict(self) -> dict[str, Any]:
        """The state as `torch.optim.SGD` keeps it, and under "rates" what leads back to ours."""
        with self.register_state_dict_post_hook(_as_sgd, prepend=True):
            saved: dict[str, Any] = super().state_dict()
        return saved

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        return {"velocity": (shape, dtype)}

    def _gradient(self, param: torch.Tensor, grad: Array, options: Group) -> Array:
        signed, decay = -param.grad if options["maximize"] else param.grad, options["weight_decay"]
        return borrow_shard(signed.add(param, alpha=decay) if decay else signed, param, "grad")

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        wanted = {name: options[name] for name in ("lr", "momentum", "nesterov")}
        keras_momentum_step(param, grad, state["velocity"], **wanted)

    def _count(self, state: State, options: Group) -> None:
        super()._count(state, options)
        state["rate"] = options["lr"] or state.get("rate", 1.0)

    def _saved_state(self, saved: dict[str, Any], key: Any) -> State:
        state = super()._saved_state(saved, key)
        if state.get("momentum_buffer", True) is None:  # Older SGDs, with no momentum.
            return {}
        return state and state | {"rate": saved.get("rates", {}).get(key)}

    def _restore(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        velocity = entry(name, saved, "momentum_buffer", tuple(param.shape)).detach()
        rate = amount("the saved rate", saved["rate"] or float(group["lr"]))
        if not is_first_format(group, saved):
            velocity = velocity.double() * -rate
        state = super()._restore(name, param, group, saved | {"velocity": velocity})
        return state | {"rate": rate or float(group.get("initial_lr", 0)) or 1.0}


def _as_sgd(_: KerasMomentum, saved: dict[str, Any]) -> None:
    """SGD's buffer is the velocity over -lr; in a wider dtype, that can be undone exactly.

    The rates go beside the state. SGD drops them there, and would pass on stale ones from within.
    """
    states, saved["rates"] = saved["state"], {}
    for key, state in states.items():
        if "velocity" in state:
            velocity, rate = state["velocity"], state["rate"]
            wider = torch.float64 if velocity.dtype == torch.float32 else torch.float32
            buffer = (velocity.double() / -rate).to(wider)
            states[key] = {"step": state["step"], "momentum_buffer": buffer}
            saved["rates"][key] = rate


def _take_rate_out(buffer: torch.Tensor, group: Group) -> None:
    """From a buffer of the first format, so that the next step carries as much as it would have.

    A schedule that has run down leaves a rate too small to have built the buffer. Dividing by it
    would blow up the first step at a new rate, so the rate at which the schedule began stands in.
    """
    rate, alpha, momentum = (float(group[key]) for key in ("lr", "alpha", "momentum"))
    least = buffer.abs() * (math.sqrt(1 - alpha) * (1 - momentum))
    if (least > rate).any():
        rate = max(rate, float(group.get("initial_lr", 0)))
    buffer.copy_(buffer.double() / rate if rate else torch.zeros(()))
