from ascops_devkit.testing import Case, Draw
from ascops_loss._pointwise.cases import draw_case
from ascops_loss.mse_loss.definition import MseLoss


def draw(d: Draw) -> Case:
    return draw_case(d, MseLoss)
