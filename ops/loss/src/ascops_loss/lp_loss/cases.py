from ascops_devkit.testing import Case, Draw
from ascops_loss._pointwise.cases import draw_case
from ascops_loss.lp_loss.definition import LpLoss


def draw(d: Draw) -> Case:
    return draw_case(d, LpLoss, p=1)
