from ascops_devkit.testing import Case, Draw
from ascops_loss._pointwise.cases import draw_case
from ascops_loss.smooth_l1_loss_grad_v2.definition import SmoothL1LossGradV2


def draw(d: Draw) -> Case:
    return draw_case(
        d, SmoothL1LossGradV2, sigma=d.choice((1.0, 0.0, 0.3, 5.0, 1e30)), huber=d.chance()
    )
