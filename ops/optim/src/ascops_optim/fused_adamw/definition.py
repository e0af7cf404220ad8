from typing import Any

import numpy as np

from ascops import FLOATS, Attr, DType, Input, KernelSource, Output, Plan, Platform, ShapeError
from ascops.drivers import elementwise
from ascops.shapes import UNKNOWN_RANK, same_members
from ascops_optim._shared import adam
from ascops_optim._shared.inputs import SCHEDULE, Update, check_schedule, examples, scalar

STATE = ("exp_avgs", "exp_avg_sqs", "max_exp_avg_sqs")


class FusedAdamw(Update):
    """A step of AdamW or Adam on a list of parameters, in one launch.

    The formula is ApplyAdamWV2's, with a step from `state_steps` for each parameter. Without
    `decoupled` it is Adam's: weight_decay * param is added to the gradient instead.

    The lists agree in their shapes. The averages are float32 or have the dtype of params.
    Gradients are divided by `grad_scale`, and a `found_inf` that is not 0 leaves all as it is.
    `schedule` is [lr, 1 - beta1, weight_decay]: it overrides them, and changes with no new plan.
    """

    inputs = (
        Input("params", FLOATS, is_list=True, in_place=True, any_address=True),
        Input("grads", FLOATS, is_list=True, like="params"),
        Input(STATE[0], FLOATS, is_list=True, in_place=True),
        Input(STATE[1], FLOATS, is_list=True, in_place=True, like=STATE[0]),
        Input(STATE[2], FLOATS, is_list=True, in_place=True, like=STATE[0], optional=True),
        Input("state_steps", adam.STEP_DTYPES, is_list=True),
        scalar("grad_scale", optional=True),
        scalar("found_inf", optional=True),
        SCHEDULE,
    )
    outputs = tuple(map(Output, ("params", *STATE)))
    attrs = (
        *adam.attributes(lr=1e-3, beta1=0.9, beta2=0.999, weight_decay=0.0),
        Attr("decoupled", bool, default=True),
    )
    variants = ("empty", "flat")

    def infer_shape(self, params: Any, grads: Any, *rest: Any, amsgrad: bool) -> tuple[Any, ...]:
        *state, steps, _, _, schedule = rest
        adam.require_maximum(STATE[2], state[2], amsgrad)
        check_schedule(schedule)
        if len(steps) != len(params):
            raise ShapeError(
                f"state_steps must have as many tensors as params: "
                f"state_steps has {len(steps)}, params has {len(params)}"
            )
        for i, shape in enumerate(steps):
            if shape != UNKNOWN_RANK and any(size not in (1, -1) for size in shape):
                raise ShapeError(f"state_steps[{i}] must hold one element: it is {shape}")
        named = dict(zip(STATE, state, strict=True))
        return (same_members(params=params, grads=grads, **named),) * 4

    def infer_dtype(self, *dtypes: DType) -> tuple[DType, ...]:
        adam.require_float32_or_same(exp_avgs=dtypes[2], params=dtypes[0])
        return super().infer_dtype(*dtypes)

    def check_values(self, *arrays: Any) -> None:
        adam.require_counts("state_steps", arrays[5])

    def tiling(self, params: Any, *rest: Any, platform: Platform, **attrs: Any) -> Plan:
        types, own = (params.dtype, rest[1].dtype), adam.fields(rest[4].dtype, **attrs)
        return elementwise(KernelSource(__file__), "fused_adamw", types, params, platform, **own)

    def example(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        lists = [examples((512, 1024), (1024,)) for _ in range(4)]
        return (*lists, None, [np.ones(1, np.int64) for _ in range(2)]), {}
