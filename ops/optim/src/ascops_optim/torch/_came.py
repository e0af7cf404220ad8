from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import torch

from ascops import Array, Shape
from ascops_optim import came_step
from ascops_optim._shared.hyperparameters import Rule, amount, fraction, several, threshold
from ascops_optim.came.definition import state_shapes
from ascops_optim.torch._optimizer import Group, Layout, Optimizer


class CAME(Optimizer):
    """`came_pytorch.CAME`. Its state is float32, whatever the parameters are."""

    _RULES: ClassVar[Mapping[str, Rule]] = {
        "lr": amount,
        "eps": several(2, amount),
        "clip_threshold": threshold,
        "betas": several(3, fraction),
        "weight_decay": amount,
    }
    _KIN, _SIGNS = "came_pytorch.CAME", ("betas", "clip_threshold")
    _ELEMENTWISE = False

    def __init__(
        self,
        params: Iterable[Any],
        lr: float | torch.Tensor | None = None,
        eps: tuple[float, float] = (1e-30, 1e-16),
        clip_threshold: float = 1.0,
        betas: tuple[float, float, float] = (0.9, 0.999, 0.9999),
        weight_decay: float = 0.0,
    ) -> None:
        defaults = {
            "lr": lr,
            "eps": eps,
            "clip_threshold": clip_threshold,
            "betas": betas,
            "weight_decay": weight_decay,
        }
        super().__init__(params, defaults)

    def state_dict(self) -> dict[str, Any]:
        """The state under came-pytorch's keys."""
        with self.register_state_dict_post_hook(_add_rms, prepend=True):
            saved: dict[str, Any] = super().state_dict()
        return saved

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        return {key: (each, torch.float32) for key, each in state_shapes(shape).items()}

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        came_step(param, grad, state, **options)


def _add_rms(optimizer: CAME, saved: dict[str, Any]) -> None:
    """No step reads RMS, so it is worked out for a save, not by another pass in every step."""
    states = saved["state"]
    for own, group in zip(optimizer.param_groups, saved["param_groups"], strict=True):
        for param, key in zip(own["params"], group["params"], strict=True):
            if states.get(key):
                norm = torch.linalg.vector_norm(param.detach(), dtype=torch.float32)
                states[key] = states[key] | {"RMS": norm / max(param.numel(), 1) ** 0.5}
