"""The launches of one call of a point-wise loss, or of its gradient.

A kernel takes x, the target and its results in one dtype and shape, and weights as float32 that
repeats. Whatever else a caller has is converted before it, or after.
"""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ascops import FLOAT32, DType, KernelSource, Plan, Platform, Shape, TensorDesc, drivers
from ascops.tiling import REPEAT

_SOURCE = KernelSource(__file__)
_WEIGHTS = ("weight", "pos_weight")
_OPTIONAL = (
    *("dout", "one_dout", *_WEIGHTS, "total_weight", "mean"),
    *("losses", "total", "dx", "dtarget", "dweight"),
)


class Kernel(NamedTuple):
    folder: str
    entry: str


class Named(NamedTuple):
    """One of the operator's tensors."""

    name: str
    tensor: TensorDesc


class Steps:
    """Its tensors are keyed by the names of the kernel's arguments."""

    def __init__(
        self, inputs: Mapping[str, Named], outputs: Mapping[str, Named], platform: Platform
    ) -> None:
        x = inputs["x"].tensor
        self._shape, self._size, self._platform = x.shape, x.size, platform
        self._parts: list[Plan] = []
        self._scratch: dict[str, TensorDesc] = {}
        self._outputs = outputs
        tensors = {role: each.tensor for role, each in {**inputs, **outputs}.items()}
        whole = [t for role, t in tensors.items() if role not in (*_WEIGHTS, "one_dout", "total")]
        self._alike = all((each.dtype, each.size) == (x.dtype, x.size) for each in whole)
        self._dtype = x.dtype if self._alike else FLOAT32
        periods = [_period(tensors[role].shape, x.shape) for role in _WEIGHTS if role in tensors]
        self._period = max(periods, default=0)
        self._arguments = {role: self._prepared(role, *each) for role, each in inputs.items()}

    def add_up_weights(self) -> None:
        self._arguments["total_weight"] = name = self._floats("total_weight", 1)
        plan = self._map("add_up_floats", (), self._size, period=self._period, scale=1.0)
        self._parts.append(plan.bind(x=self._arguments["weight"], y=name))

    def keep_mean(self, kernel: Kernel, fields: Mapping[str, Any]) -> None:
        """Run a loss's kernel, for the gradient's to read its result."""
        self._run(kernel, fields, {"total": self._floats("mean", 1)})
        self._arguments["mean"] = "mean"

    def plan(self, kernel: Kernel, fields: Mapping[str, Any]) -> Plan:
        """With an infinite scale, which only an empty mean has, the result is 0 times that."""
        last = fields["scale"] if self._size == 0 else 1.0
        results, roundings = {}, []
        for role, (name, tensor) in self._outputs.items():
            if tensor.dtype == (FLOAT32 if role == "total" else self._dtype) and last == 1:
                results[role] = name
            else:
                results[role] = wide = self._floats(f"wide_{name}", tensor.size)
                plan = self._map("convert_floats", (FLOAT32, tensor.dtype), tensor.size, scale=last)
                roundings.append(plan.bind(x=wide, y=name))
        self._run(kernel, fields, results)
        variant = "empty" if self._size == 0 else "flat" if self._alike else "widened"
        return Plan.chain(variant, *self._parts, *roundings, scratch=self._scratch)

    def _run(self, kernel: Kernel, fields: Mapping[str, Any], results: Mapping[str, str]) -> None:
        source = KernelSource(Path(__file__).parent.with_name(kernel.folder) / "kernel.cpp")
        names = dict.fromkeys(_OPTIONAL) | self._arguments | dict(results)
        own = {"period": self._period, "absent": [k for k in names if not names[k]], **fields}
        plan = drivers.elementwise(
            source, kernel.entry, (self._dtype,), self._size, self._platform, **own
        )
        self._parts.append(plan.bind(**names))

    def _prepared(self, role: str, name: str, tensor: TensorDesc) -> str:
        if self._size == 0 or (self._alike and role not in (*_WEIGHTS, "one_dout")):
            return name
        if tensor.dtype != FLOAT32:
            plan = self._map("convert_floats", (tensor.dtype, FLOAT32), tensor.size, scale=1.0)
            self._parts.append(plan.bind(x=name, y=self._floats(f"wide_{name}", tensor.size)))
            name = f"wide_{name}"
        if role == "one_dout" or tensor.size == self._size:
            return name
        length = self._size
        if role in _WEIGHTS:
            length = min(length, self._period + max(self._platform.tile_elements, REPEAT))
        plan = self._map("spread_floats", (), length, **_axes(tensor.shape, self._shape))
        self._parts.append(plan.bind(x=name, y=self._floats(f"spread_{role}", length)))
        return f"spread_{role}"

    def _floats(self, name: str, size: int) -> str:
        self._scratch[name] = TensorDesc((size,), FLOAT32)
        return name

    def _map(self, entry: str, types: tuple[DType, ...], size: int, **own: Any) -> Plan:
        return drivers.elementwise(_SOURCE, entry, types, size, self._platform, **own)


def _period(shape: Shape, whole: Shape) -> int:
    """The elements after which a tensor of `shape` repeats, once it is broadcast to `whole`."""
    rank = len(list(itertools.dropwhile(lambda size: size == 1, shape)))
    return math.prod(whole[len(whole) - rank :])


def _axes(shape: Shape, whole: Shape) -> dict[str, list[int]]:
    """The fields of struct Axes. Neighbours that are both broadcast, or neither, become one."""
    pairs = itertools.zip_longest(reversed(shape), reversed(whole), fillvalue=1)
    sizes, steps, step = [1] * 8, [0] * 8, 1
    runs = itertools.groupby((pair for pair in pairs if pair[1] > 1), lambda pair: pair[0] > 1)
    for axis, (is_own, run) in enumerate(runs):
        sizes[axis] = math.prod(size for _, size in run)
        if is_own:
            steps[axis], step = step, step * sizes[axis]
    return {"sizes": sizes, "steps": steps}
