"""A whole CAME step as one call, so that everything is checked before anything is written.

These two operators serve `came_step` and are not registered.
"""

from ascops import (
    FLOAT32,
    FLOATS,
    DType,
    Input,
    Operator,
    Output,
    Plan,
    Platform,
    Shape,
    ShapeError,
    TensorDesc,
)
from ascops.shapes import same
from ascops_optim._shared.inputs import float32, scalar
from ascops_optim.came.tiling import matrix_plan, vector_plan

VECTOR_STATE = ("exp_avg", "exp_avg_sq")
MATRIX_STATE = ("exp_avg", "exp_avg_sq_row", "exp_avg_sq_col", "exp_avg_res_row", "exp_avg_res_col")

# A gain is 1 - beta.
_SCALARS = ("lr", "gain1", "gain2", "gain3", "eps1", "eps2", "clip_threshold", "weight_decay")


def state_shapes(shape: Shape) -> dict[str, Shape]:
    if len(shape) < 2:
        return dict.fromkeys(VECTOR_STATE, shape)
    rows, cols = shape[:-1], shape[:-2] + shape[-1:]
    return dict(zip(MATRIX_STATE, (shape, rows, cols, rows, cols), strict=True))


def _inputs(state: tuple[str, ...]) -> tuple[Input, ...]:
    arrays = (Input("param", FLOATS, in_place=True), Input("grad", FLOATS, like="param"))
    return (*arrays, *(float32(name, in_place=True) for name in state), *map(scalar, _SCALARS))


def _checked_state(param: Shape, grad: Shape, state: tuple[Shape, ...]) -> tuple[Shape, ...]:
    shapes = state_shapes(same(param=param, grad=grad))
    for (name, wanted), shape in zip(shapes.items(), state, strict=False):
        if shape != wanted:
            raise ShapeError(f"{name} must be {wanted} for a param of {param}: {name} is {shape}")
    return tuple(shapes.values())


class _Step(Operator):
    def infer_dtype(self, param: DType, *rest: DType) -> tuple[DType, ...]:
        return param, *[FLOAT32] * (len(self.outputs) - 1)


class MatrixStep(_Step):
    """The kernels of the four parts in a row. The outputs after the state pass between them."""

    name = "came_step"
    inputs = _inputs(MATRIX_STATE)
    outputs = tuple(
        map(Output, ("param", *MATRIX_STATE, "u", "row_sums", "col_sums", "total", "sum_square_u"))
    )

    def infer_shape(self, param: Shape, grad: Shape, *rest: Shape) -> tuple[Shape, ...]:
        state = _checked_state(param, grad, rest)
        return param, *state, *state[:3], param[:-2], (2,)

    def tiling(self, param: TensorDesc, *rest: TensorDesc, platform: Platform) -> Plan:
        return matrix_plan(param, platform) if param.size else Plan("empty")


class VectorStep(_Step):
    """For a parameter of rank 0 or 1, whose second moment is kept whole."""

    name = "came_step"
    inputs = _inputs(VECTOR_STATE)
    outputs = tuple(map(Output, ("param", *VECTOR_STATE, "sum_square_u")))

    def infer_shape(self, param: Shape, grad: Shape, *rest: Shape) -> tuple[Shape, ...]:
        return param, *_checked_state(param, grad, rest), (1,)

    def tiling(self, param: TensorDesc, *rest: TensorDesc, platform: Platform) -> Plan:
        return vector_plan(param, platform) if param.size else Plan("empty")
