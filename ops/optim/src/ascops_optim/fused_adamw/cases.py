from typing import Any

import numpy as np

from ascops_devkit.testing import Cancellation, Case, Draw
from ascops_optim._shared.cases import any_shapes, positive, scalar
from ascops_optim.apply_adam_w_v2 import cases as single
from ascops_optim.fused_adamw.reference import singles


def draw(d: Draw) -> Case:
    dtype, shapes, attrs = d.dtype(), any_shapes(d), single.attributes(d)
    state, counts = d.choice((dtype, np.dtype("float32"))), d.choice(("float32", "int64"))
    decoupled = d.chance()
    params = [d.floats(shape, dtype) for shape in shapes]
    grads = [single.gradient(d, shape, dtype) for shape in shapes]
    if not decoupled:  # Adam divides by the size of the sum, so that must not cancel.
        sign = -1 if attrs["maximize"] else 1
        params = [
            np.array(np.copysign(p, sign * g), dtype) for p, g in zip(params, grads, strict=True)
        ]
    ms, vs = zip(*(single.averages(d, shape, state) for shape in shapes), strict=True)
    mosts = [positive(d, shape, state) for shape in shapes]
    return Case(
        *(params, grads, list(ms), list(vs), mosts if attrs["amsgrad"] or d.chance(0.2) else None),
        [scalar(d, single.STEPS, counts) for _ in shapes],
        d.optional(scalar(d, (1024.0, 0.3))),
        scalar(d, (0.0, 1.0)) if d.chance(0.2) else None,
        d.optional(np.array([0.01, 0.05, 0.125], np.float32)),
        **attrs,
        decoupled=decoupled,
    )


def allowances(*inputs: Any, **attrs: Any) -> dict[str, list[Cancellation]]:
    each = [single.allowances(*arrays, **own) for arrays, own in singles(*inputs, **attrs)]
    return {"params": [one["var"] for one in each], "exp_avgs": [one["m"] for one in each]}
