"""What the optimizers share: checks before any write, and state that survives a save unchanged."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import torch

from ascops import ArgumentError, Array, AscopsError, DTypeError, Shape, ShapeError
from ascops.torch import as_array
from ascops_optim._hyperparameters import Rule

Group = dict[str, Any]
State = dict[str, Any]
Layout = dict[str, tuple[Shape, torch.dtype]]

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)
_MOST_AXES = 8


class Optimizer(torch.optim.Optimizer):
    _RULES: ClassVar[Mapping[str, Rule]]

    def _layout(self, param: torch.Tensor) -> Layout:
        """The tensors in a parameter's state."""
        raise NotImplementedError

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        raise NotImplementedError

    def _gradient(self, param: torch.Tensor, options: Group) -> torch.Tensor:
        return param.grad

    def _translate(self, group: Group, state: State) -> State:
        """A saved state in our terms, should the optimizer that we replace have written it."""
        return state

    def add_param_group(self, param_group: Group) -> None:
        if isinstance(param_group, dict):
            with self._naming():
                self._options(self.defaults | param_group)
        super().add_param_group(param_group)

    @torch.compiler.disable
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update every parameter that has a gradient or, if any of them cannot be, none."""
        with torch.enable_grad():
            loss = None if closure is None else closure()
        with torch.no_grad(), self._naming():
            work = []
            for number, group in enumerate(self.param_groups):
                options = self._options(group)
                for index, param in enumerate(group["params"]):
                    if param.grad is not None:
                        self._check(f"parameter {index} of group {number}", param)
                        work.append((param, options))
            for param, options in work:
                self._step(param, options)
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Load a copy of the state, after checking it against the parameters."""
        states: dict[torch.Tensor, State] = {}

        # The state goes round PyTorch's loader, which would round it to each parameter's dtype.
        def take(_: Any, saved: dict[str, Any]) -> dict[str, Any]:
            with self._naming():
                for own, group in zip(self.param_groups, saved["param_groups"], strict=False):
                    self._options(self.defaults | group)
                    for param, key in zip(own["params"], group["params"], strict=False):
                        if state := saved["state"].get(key):
                            state = self._translate(group, state)
                            states[param] = self._copy(f"saved parameter {key}", param, state)
            return {"state": {}, "param_groups": [self.defaults | g for g in saved["param_groups"]]}

        with (
            self.register_load_state_dict_pre_hook(take),
            self.register_load_state_dict_post_hook(lambda _: self.state.update(states), True),
        ):
            super().load_state_dict(state_dict)

    def _options(self, group: Group) -> Group:
        return {key: rule(key, _without_tensors(group[key])) for key, rule in self._RULES.items()}

    def _check(self, name: str, param: torch.Tensor) -> None:
        if param.dtype not in _FLOATS or param.grad.dtype != param.dtype:
            raise DTypeError(
                f"{name} and its gradient must be both float32, float16 or bfloat16: "
                f"they are {param.dtype} and {param.grad.dtype}"
            )
        array, grad = as_array(param, name), as_array(param.grad, f"the gradient of {name}")
        if _may_overlap_itself(array) or np.shares_memory(array, grad):
            raise ArgumentError(
                f"the elements of {name} must overlap neither each other nor its gradient: "
                f"it is {array.shape} with strides {param.stride()}"
            )
        if param.grad.shape != param.shape:
            raise ShapeError(
                f"the gradient of {name} must have its shape, {tuple(param.shape)}: "
                f"it is {tuple(param.grad.shape)}"
            )
        if state := self.state.get(param):
            for key, (shape, dtype) in self._layout(param).items():
                as_array(_entry(name, state, key, shape), f"{key} of {name}")
                if state[key].dtype != dtype:
                    raise DTypeError(f"{key} of {name} must be {dtype}: it is {state[key].dtype}")

    def _step(self, param: torch.Tensor, options: Group) -> None:
        layout, state = self._layout(param), self.state[param]
        if not state:
            state.update(self._zeros(param))
        written = [param, *(state[key] for key in layout)]
        # The kernels write behind autograd's back, so tell it that saved values are stale.
        torch.autograd.graph.increment_version(written)
        tensors = [self._gradient(param, options), *written]
        if param.ndim > _MOST_AXES:
            tensors = [tensor.flatten(0, param.ndim - 3) for tensor in tensors]
        grad, own, *arrays = map(as_array, tensors)
        self._update(own, grad, dict(zip(layout, arrays, strict=True)), options)
        for tensor, flat in zip(written, tensors[1:], strict=True):
            if flat.data_ptr() != tensor.data_ptr():  # Flattening had to copy.
                tensor.copy_(flat.view(tensor.shape))
        state["step"] += 1

    def _zeros(self, param: torch.Tensor) -> State:
        layout = self._layout(param).items()
        return {"step": 0} | {key: param.new_zeros(shape, dtype=d) for key, (shape, d) in layout}

    def _copy(self, name: str, param: torch.Tensor, saved: State) -> State:
        state = self._zeros(param)
        state["step"] = int(saved.get("step", 0))
        for key, (shape, _) in self._layout(param).items():
            state[key].copy_(_entry(name, saved, key, shape).detach())
        return state

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except AscopsError as error:
            error.operator = error.operator or type(self).__name__
            raise


def _without_tensors(value: Any) -> Any:
    """An option, with a number for each tensor of one element."""
    if isinstance(value, tuple | list):
        return tuple(map(_without_tensors, value))
    return value.item() if isinstance(value, torch.Tensor) and value.numel() == 1 else value


def _may_overlap_itself(array: Array) -> bool:
    if array.flags.forc:
        return False
    extent = array.itemsize
    for stride, size in sorted(zip(array.strides, array.shape, strict=True)):
        if size > 1 and stride < extent:
            return True
        extent += (size - 1) * stride
    return False


def _entry(name: str, state: State, key: str, shape: Shape) -> torch.Tensor:
    tensor = state.get(key)
    if not isinstance(tensor, torch.Tensor):
        raise ArgumentError(f"the state of {name} must hold the tensor {key}: it has {list(state)}")
    if tensor.shape != shape:
        raise ShapeError(f"{key} of {name} must be {shape}: it is {tuple(tensor.shape)}")
    return tensor
