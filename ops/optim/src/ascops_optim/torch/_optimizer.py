"""What the optimizers share: checks before any write, and state that survives a save unchanged."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch

from ascops import ArgumentError, Array, AscopsError, DTypeError, Shape, ShapeError
from ascops_optim._shared.hyperparameters import Rule
from ascops_optim.torch._shards import borrow_shard, is_distributed

Group = dict[str, Any]
State = dict[str, Any]
Layout = dict[str, tuple[Shape, torch.dtype]]

FIRST_FORMAT = "lr_in_momentum"
"""Marks the groups of release 0.1.0's saves, whose momentum_buffer includes the learning rate."""

_FLOATS = (torch.float32, torch.float16, torch.bfloat16)
_ONE = torch.ones((), device="cpu")  # Adding a Python number takes twice as long.
MOST_AXES = 8


class Work(NamedTuple):
    """A parameter that has passed its checks."""

    param: torch.Tensor
    options: Group
    layout: Layout
    array: Array
    grad: Array
    held: dict[str, Array]
    """The tensors of the layout that the state has."""

    def arrays(self, grad: Array) -> list[Array]:
        return [self.array, grad, *map(self.held.__getitem__, self.layout)]

    def in_memory_order(self, grad: Array) -> list[Array]:
        """In that order of its axes, a parameter such as a channels-last one needs no copy."""
        if self.array.flags.c_contiguous:
            return self.arrays(grad)
        axes = sorted(range(self.array.ndim), key=self.array.strides.__getitem__, reverse=True)
        return [each.transpose(axes) for each in self.arrays(grad)]


class Optimizer(torch.optim.Optimizer):
    _RULES: ClassVar[Mapping[str, Rule]]
    _KIN: ClassVar[str]
    """The other optimizer whose saves this one can read."""
    _SIGNS: ClassVar[tuple[str, ...]]
    """Options that, together, only the saves of those two have."""
    _ELEMENTWISE: ClassVar[bool] = True
    _LATE: ClassVar[tuple[str, ...]] = ()
    """Tensors that start as zeros when an option first needs them."""

    def _layout(self, shape: Shape, dtype: torch.dtype, options: Group) -> Layout:
        """The tensors that a step needs in a parameter's state."""
        raise NotImplementedError

    def _update(self, param: Array, grad: Array, state: dict[str, Array], options: Group) -> None:
        raise NotImplementedError

    def _gradient(self, param: torch.Tensor, grad: Array, options: Group) -> Array:
        return grad

    def _count(self, state: State, options: Group) -> None:
        state["step"] = state.get("step", 0) + 1

    def _restore(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        """A copy of a saved state, in our terms."""
        return {"step": int(saved.get("step", 0))} | self._copy(name, param, group, saved)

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
                        name = f"parameter {index} of group {number}"
                        work.append(self._checked(name, param, options))
            self._step_all(work)
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Load a copy of the state, after checking it against the parameters."""
        states: dict[torch.Tensor, State] = {}

        # The state goes round PyTorch's loader, which would round it to each parameter's dtype.
        def take(_: Any, saved: dict[str, Any]) -> dict[str, Any]:
            groups = []
            with self._naming():
                for number, group in enumerate(saved["param_groups"]):
                    self._check_kind(number, group)
                    groups.append(self.defaults | group)
                    self._options(groups[-1])
                for own, group in zip(self.param_groups, groups, strict=False):
                    for param, key in zip(own["params"], group["params"], strict=False):
                        if state := self._saved_state(saved, key):
                            name = f"saved parameter {key}"
                            states[param] = self._restore(name, param, group, state)
            for group in groups:
                group.pop(FIRST_FORMAT, None)
            return {"state": {}, "param_groups": groups}

        with (
            self.register_load_state_dict_pre_hook(take),
            self.register_load_state_dict_post_hook(lambda _: self.state.update(states), True),
        ):
            super().load_state_dict(state_dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.defaults.pop(FIRST_FORMAT, False):  # The optimizer itself was pickled.
            self.load_state_dict(torch.optim.Optimizer.state_dict(self))

    def _saved_state(self, saved: dict[str, Any], key: Any) -> State:
        return saved["state"].get(key) or {}

    def _check_kind(self, number: int, group: Group) -> None:
        if missing := [key for key in self._SIGNS if key not in group]:
            raise ArgumentError(
                f"state_dict must be a save of {type(self).__name__} or of {self._KIN}: its group "
                f"{number} has no {' or '.join(missing)}, only {', '.join(map(str, group))}"
            )

    def _options(self, group: Group) -> Group:
        return {key: rule(key, _without_tensors(group[key])) for key, rule in self._RULES.items()}

    def _checked(self, name: str, param: torch.Tensor, options: Group) -> Work:
        gradient = param.grad
        if param.dtype not in _FLOATS or gradient.dtype != param.dtype:
            raise DTypeError(
                f"{name} and its gradient must be both float32, float16 or bfloat16: "
                f"they are {param.dtype} and {gradient.dtype}"
            )
        if not self._ELEMENTWISE and is_distributed(param):
            raise ArgumentError(
                f"{name} must be whole, since a step sums over it: it is a DTensor, as under FSDP2"
            )
        array = borrow_shard(param, param, name)
        grad = borrow_shard(gradient, param, f"the gradient of {name}")
        if _may_overlap_itself(array) or np.shares_memory(array, grad):
            raise ArgumentError(
                f"the elements of {name} must overlap neither each other nor its gradient: "
                f"it is {array.shape} with strides {param.stride()}"
            )
        if grad.shape != array.shape:
            raise ShapeError(
                f"the gradient of {name} must have its shape, {array.shape}: it is {grad.shape}"
            )
        layout, held = self._layout(tuple(param.shape), param.dtype, options), {}
        if state := self.state.get(param):
            for key, (shape, dtype) in layout.items():
                if key in state or key not in self._LATE:
                    tensor = entry(name, state, key, shape)
                    held[key] = borrow_shard(tensor, param, f"{key} of {name}")
                    if tensor.dtype != dtype:
                        raise DTypeError(f"{key} of {name} must be {dtype}: it is {tensor.dtype}")
        return Work(param, options, layout, array, grad, held)

    def _step_all(self, work: list[Work]) -> None:
        for each in work:
            made = self._missing(each)
            self._step(each)
            self._record(each, made)

    def _step(self, work: Work) -> None:
        grad = self._gradient(work.param, work.grad, work.options)
        flats = arrays = work.in_memory_order(grad) if self._ELEMENTWISE else work.arrays(grad)
        if (merged := work.array.ndim - 2) > MOST_AXES - 2:
            flats = [a.reshape(math.prod(a.shape[:merged]), *a.shape[merged:]) for a in arrays]
        state = dict(zip(work.layout, flats[2:], strict=True))
        self._update(flats[0], flats[1], state, work.options)
        if flats is not arrays:  # Flattening may have had to copy.
            for written, flat in zip(arrays, flats, strict=True):
                if written is not arrays[1]:
                    written[...] = flat.reshape(written.shape)

    def _missing(self, work: Work) -> State:
        """Zeros for the tensors that the state lacks. The work holds them from now on."""
        made = {}
        for key, (shape, dtype) in work.layout.items():
            if key not in work.held:
                # A parameter that is listed twice has just been given its state.
                known = self.state.get(work.param, {}).get(key)
                made[key] = self._zeros(work.param, shape, dtype) if known is None else known
                work.held[key] = borrow_shard(made[key], work.param, key)
        return made

    def _record(self, work: Work, made: State) -> None:
        state = self.state[work.param] if work.layout else {}
        state.update(made)
        # The kernels write behind autograd's back, so tell it that saved values are stale.
        torch.autograd.graph.increment_version([work.param, *map(state.get, work.layout)])
        self._count(state, work.options)

    def _zeros(self, param: torch.Tensor, shape: Shape, dtype: torch.dtype) -> torch.Tensor:
        if self._ELEMENTWISE:
            return torch.zeros_like(param, dtype=dtype)
        return param.new_zeros(shape, dtype=dtype)

    def _copy(self, name: str, param: torch.Tensor, group: Group, saved: State) -> State:
        return {
            key: self._zeros(param, shape, dtype).copy_(entry(name, saved, key, shape).detach())
            for key, (shape, dtype) in self._layout(tuple(param.shape), param.dtype, group).items()
            if key in saved or key not in self._LATE
        }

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


def entry(name: str, state: State, key: str, shape: Shape) -> torch.Tensor:
    tensor = state.get(key)
    if not isinstance(tensor, torch.Tensor):
        raise ArgumentError(f"the state of {name} must hold the tensor {key}: it has {list(state)}")
    if tensor.shape != shape:
        raise ShapeError(f"{key} of {name} must be {shape}: it is {tuple(tensor.shape)}")
    return tensor


def step_count(steps: float | torch.Tensor) -> torch.Tensor:
    return torch.tensor(float(steps), dtype=torch.float32, device="cpu")


def count_in_tensor(state: State) -> None:
    if not isinstance(state.get("step"), torch.Tensor):
        state["step"] = step_count(state.get("step", 0))
    state["step"].add_(_ONE)


def is_first_format(group: Group, saved: State) -> bool:
    """`torch.optim` passes the mark on with buffers of its own, but it keeps no int as `step`."""
    return FIRST_FORMAT in group and isinstance(saved.get("step"), int)
