"""A plugin to try the kit on. NumPy stands in for its kernel, so that tests can break it."""

import numpy as np

import ascops
from toy_ops.shift.definition import Shift


class Toy(ascops.Backend):
    """Runs Shift, and then `fault` on the plan and its arrays."""

    name = "toy"
    platforms = ("host", "ascend950", "ascend910b")
    fault = None

    def prepare(self, operator, plan):
        def run(arrays):
            total, x, bias, count, y = arrays
            with np.errstate(all="ignore"):
                shifted = x.astype(np.float32) * np.float32(plan.attrs["scale"])
                y[...] = shifted if bias is None else shifted - bias
            total += count.sum(dtype=np.int64)
            if Toy.fault:
                Toy.fault(plan, dict(zip(plan.tensors, arrays, strict=True)))

        return run


@ascops.hookimpl
def ascops_operators():
    return [Shift()]


@ascops.hookimpl
def ascops_backends():
    return [Toy()]
