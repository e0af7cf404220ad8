from ascops_devkit.testing import Case, Draw
from ascops_loss.nll_loss.cases import draw as draw_forward


def draw(d: Draw) -> Case:
    forward = draw_forward(d)
    x, target, weight = forward.inputs
    if weight is None:
        weight = d.floats(x.shape[int(x.ndim > 1)], x.dtype)
    one_element = d.choice(((), (1,)))
    y_grad = d.floats(
        target.shape if forward.attrs["reduction"] == "none" else one_element, x.dtype
    )
    total_weight = d.floats(one_element, x.dtype, 0.5, 1000.0)
    return Case(x, y_grad, target, weight, total_weight, **forward.attrs)
