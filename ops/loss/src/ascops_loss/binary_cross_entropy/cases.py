from ascops_devkit.testing import Case, Draw
from ascops_loss._pointwise.cases import PROBABILITIES, draw_case
from ascops_loss.binary_cross_entropy.definition import BinaryCrossEntropy


def draw(d: Draw) -> Case:
    return draw_case(d, BinaryCrossEntropy, {"x": PROBABILITIES, "target": PROBABILITIES})
