"""TensorFlow's RMSProp and Keras's momentum, under the names that `torch.optim` uses."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch

from ascops import Array
from ascops_optim import keras_momentum_step, rms_prop_step
from ascops_optim._hyperparameters import Rule, amount, fraction
from ascops_optim.torch._optimizer import Group, Layout, Optimizer, State
from ascops_optim.torch._options import flag, off, on

# Our buffer includes the learning rate and PyTorch's does not. This option tells saves apart.
_MARK = "lr_in_momentum"
_SHARED: dict[str, Rule] = {
    **dict.fromkeys(("lr", "momentum", "weight_decay"), amount),
    **dict.fromkeys(("foreach", "differentiable"), off),
    "maximize": flag,
    _MARK: on,
}


class _Momentum(Optimizer):
    def _gradient(self, param: torch.Tensor, options: Group) -> torch.Tensor:
        grad = -param.grad if options["maximize"] else param.grad
        return grad.add(param, alpha=options["weight_decay"]) if options["weight_decay"] else grad


class RMSProp(_Momentum):
    """`torch.optim.RMSprop`'s arguments and TensorFlow's rule, in which `eps` is inside the root.

    square_avg = alpha * square_avg + (1 - alpha) * grad^2;
    momentum_buffer = momentum * momentum_buffer + lr * grad / sqrt(square_avg + eps);
    param -= momentum_buffer.
    """

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **_SHARED,
        "alpha": fraction,
        "eps": amount,
        "centered": off,
        "capturable": off,
    }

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
        super().__init__(params, defaults | {_MARK: True})

    def _layout(self, param: torch.Tensor) -> Layout:
        return dict.fromkeys(("square_avg", "momentum_buffer"), (tuple(param.shape), param.dtype))

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        rms_prop_step(
            param,
            grad,
            state["square_avg"],
            state["momentum_buffer"],
            lr=options["lr"],
            rho=options["alpha"],
            momentum=options["momentum"],
            epsilon=options["eps"],
        )

    def _translate(self, group: Group, state: State) -> State:
        if _MARK in group or "square_avg" not in state:
            return state
        # Without momentum, PyTorch keeps no buffer.
        buffer = state.get("momentum_buffer", torch.zeros_like(state["square_avg"]))
        return state | {"momentum_buffer": buffer * float(group["lr"])}


class KerasMomentum(_Momentum):
    """`torch.optim.SGD`'s arguments and Keras's rule. They agree while `lr` stays the same.

    momentum_buffer = momentum * momentum_buffer - lr * grad; param += momentum_buffer.
    """

    _RULES: ClassVar[Mapping[str, Rule]] = {
        **_SHARED,
        "nesterov": flag,
        "dampening": off,
        "fused": off,
    }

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
        super().__init__(params, defaults | {_MARK: True})

    def _layout(self, param: torch.Tensor) -> Layout:
        return {"momentum_buffer": (tuple(param.shape), param.dtype)}

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        wanted = {name: options[name] for name in ("lr", "momentum", "nesterov")}
        keras_momentum_step(param, grad, state["momentum_buffer"], **wanted)

    def _translate(self, group: Group, state: State) -> State:
        if _MARK in group or state.get("momentum_buffer") is None:
            return state
        return state | {"momentum_buffer": state["momentum_buffer"] * -float(group["lr"])}
