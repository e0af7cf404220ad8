from typing import Any

from ascops import Array, Shape
from ascops_devkit.testing import Allowance, Cancellation, Case, Draw
from ascops_loss._shared.cross_entropy_reference import labelled, log_softmax
from ascops_loss.sparse_softmax_cross_entropy_with_logits.cases import draw as draw_rows


def draw_problem(d: Draw) -> tuple[Array, Array, Array | None, dict[str, Any]]:
    x, target = draw_rows(d).inputs
    attrs = {
        "reduction": d.choice(("mean", "none", "sum")),
        "ignore_index": d.choice((-100, 0, -1)),
        "label_smoothing": d.choice((0.0, 0.1, 1.0), (4, 4, 1)),
    }
    if d.chance():
        target.reshape(-1)[:: d.choice((3, 1), (9, 1))] = attrs["ignore_index"]
    return x, target, d.optional(d.floats(x.shape[-1], d.dtype(), 0.5, 2.0, special=())), attrs


def draw_grad(d: Draw, rows: Shape, reduction: str, dtype: Any) -> Array:
    return d.floats(rows if reduction == "none" and not d.chance(0.2) else (), dtype, special=(0,))


def draw(d: Draw) -> Case:
    x, target, weight, attrs = draw_problem(d)
    grad_loss = d.optional(draw_grad(d, target.shape, attrs["reduction"], d.dtype()))
    mask = d.choice(((1, 1), (1, 0), (0, 1)))
    return Case(x, target, weight, grad_loss, **attrs, output_mask=mask, wide_output=d.chance())


def allowances(
    *inputs: Any, reduction: str, ignore_index: int, label_smoothing: float
) -> dict[str, Allowance]:
    x, target, weight, grad_loss = inputs
    if not label_smoothing:  # Nothing is subtracted: the other classes are summed apart.
        return {}
    problem = labelled(log_softmax(x), target, weight, reduction, ignore_index, label_smoothing)
    return {"x_grad": Cancellation(problem.gradient(grad_loss, sign=1))}
