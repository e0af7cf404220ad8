"""Plans of several kernels, which pass float32 scratch tensors to each other.

Parameters are few, so they are widened first, and one kernel serves all their dtypes.
"""

import math
from pathlib import Path

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform, TensorDesc, drivers


def source(folder: str) -> KernelSource:
    return KernelSource(Path(__file__).parent.with_name(folder) / "kernel.cpp")


def root(epsilon: float) -> float:
    """An epsilon as moments.h takes it."""
    return math.copysign(abs(epsilon) ** 0.5, epsilon)


class Steps:
    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self.scratch: dict[str, TensorDesc] = {}
        self._parts: list[Plan | Launch] = []
        self._roundings: list[Plan] = []

    def add(self, part: Plan | Launch, /, **tensors: str | None) -> None:
        self._parts.append(part.bind(**tensors))

    def floats(self, size: int, *names: str) -> None:
        self.scratch |= {name: TensorDesc((size,), FLOAT32) for name in names}

    def map(self, folder: str, entry: str, size: int, **own: float) -> Plan:
        return drivers.elementwise(source(folder), entry, (), size, self.platform, **own)  # type: ignore[arg-type]

    def filled(self, name: str, size: int, number: float) -> str:
        self.floats(size, name)
        self.add(self.map("layer_norm_v4", "fill_floats", size, number=number), y=name)
        return name

    def widened(self, name: str, tensor: TensorDesc) -> str:
        """The name of a tensor that holds this input as float32."""
        if tensor.dtype == FLOAT32:
            return name
        self.floats(tensor.size, wide := f"wide_{name}")
        self.add(self._cast(tensor.dtype, FLOAT32, tensor.size), x=name, y=wide)
        return wide

    def rounded(self, name: str, dtype: DType, size: int) -> str:
        """The name of a float32 tensor that ends up in this output."""
        if dtype == FLOAT32:
            return name
        self.floats(size, wide := f"wide_{name}")
        self._roundings.append(self._cast(FLOAT32, dtype, size).bind(x=wide, y=name))
        return wide

    def plan(self, variant: str) -> Plan:
        return Plan.chain(variant, *self._parts, *self._roundings, scratch=self.scratch)

    def _cast(self, old: DType, new: DType, size: int) -> Plan:
        return drivers.elementwise(source("cast"), "cast", (old, new), size, self.platform)
