"""A whole CAME step as one call, so that everything is checked before anything is written."""

from typing import Any

from ascops import (
    FLOAT32,
    FLOATS,
    ArgumentError,
    Input,
    KernelSource,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.drivers import elementwise
from ascops.shapes import same
from ascops_optim._shared.factors import factors
from ascops_optim._shared.inputs import Update, float32, scalar
from ascops_optim.apply_came_part1 import definition as part1
from ascops_optim.apply_came_part2 import definition as part2
from ascops_optim.apply_came_part3 import definition as part3
from ascops_optim.apply_came_part4 import definition as part4

VECTOR_STATE = ("exp_avg", "exp_avg_sq")
MATRIX_STATE = ("exp_avg", "exp_avg_sq_row", "exp_avg_sq_col", "exp_avg_res_row", "exp_avg_res_col")
STATE = (*VECTOR_STATE, *MATRIX_STATE[1:])

# A gain is 1 - beta.
_SCALARS = ("lr", "gain1", "gain2", "gain3", "eps1", "eps2", "clip_threshold", "weight_decay")


def state_shapes(shape: Shape) -> dict[str, Shape]:
    """A parameter of rank 0 or 1 keeps its second moment whole."""
    if len(shape) < 2:
        return dict.fromkeys(VECTOR_STATE, shape)
    rows, cols = shape[:-1], shape[:-2] + shape[-1:]
    return dict(zip(MATRIX_STATE, (shape, rows, cols, rows, cols), strict=True))


def _vector_plan(param: TensorDesc, platform: Platform) -> Plan:
    passes = [
        elementwise(KernelSource(__file__), entry, (param.dtype,), param.size, platform)
        for entry in ("came_vector_moment", "came_vector_update")
    ]
    return Plan.chain("vector", *passes, scratch={"sum_square_u": TensorDesc((1,), FLOAT32)})


def _matrix_plan(param: TensorDesc, platform: Platform) -> Plan:
    """The kernels of the four parts in a row."""
    wide, rows, cols, *_ = (TensorDesc(s, FLOAT32) for s in state_shapes(param.shape).values())
    first = factors(wide, None, platform, published=True).bind(sum_r=None)
    steps = Plan.chain(
        "matrices",
        part1.plan(param, platform, published=True).bind(eps="eps1", gain="gain2"),
        part2.plan(param, first, platform, published=True).bind(
            r="exp_avg_sq_row", c="exp_avg_sq_col", beta2="gain2"
        ),
        part3.plan(wide, param.size, platform, published=True).bind(
            eps="eps2", beta1="gain1", gain="gain3"
        ),
        part4.plan(param, first, platform, published=True).bind(
            r="exp_avg_res_row", c="exp_avg_res_col", beta3="gain3"
        ),
        scratch={
            "u": wide,
            "sum_square_u": TensorDesc((2,), FLOAT32),
            "sum_u_r": rows,
            "sum_u_c": cols,
            "sum_u_rc": TensorDesc(param.shape[:-2], FLOAT32),
        },
    )
    shared = {f"sum_grad_{axes}": f"sum_u_{axes}" for axes in ("r", "c", "rc")}
    return steps.bind(m="exp_avg", new_m="exp_avg", **shared)


class _CameStep(Update):
    """Of the state, it takes what `state_shapes` names."""

    name = "came_step"
    inputs = (
        Input("param", FLOATS, in_place=True, any_address=True),
        Input("grad", FLOATS, like="param"),
        *(float32(name, in_place=True, optional=True) for name in STATE),
        *map(scalar, _SCALARS),
    )
    outputs = tuple(map(Output, ("param", *STATE)))

    def infer_shape(self, param: Shape, grad: Shape, *rest: Any) -> tuple[Shape, ...]:
        given = dict(zip(STATE, rest, strict=False))
        for name, wanted in state_shapes(same(param=param, grad=grad)).items():
            if given[name] is None:
                raise ArgumentError(f"{name} is required for a param of {param}: {name} is None")
            if given[name] != wanted:
                raise ShapeError(
                    f"{name} must be {wanted} for a param of {param}: {name} is {given[name]}"
                )
        return param, *given.values()

    def tiling(self, param: TensorDesc, *rest: TensorDesc | None, platform: Platform) -> Plan:
        plan = _vector_plan if len(param.shape) < 2 else _matrix_plan
        return plan(param, platform) if param.size else Plan("empty")


CAME_STEP = _CameStep()
