from typing import Any

from ascops_devkit.testing import Case, Draw
from ascops_loss._pointwise.cases import PROBABILITIES, draw_case
from ascops_loss.sigmoid_cross_entropy_with_logits_v2.definition import (
    SigmoidCrossEntropyWithLogitsV2,
)


def draw(d: Draw, operator: Any = SigmoidCrossEntropyWithLogitsV2) -> Case:
    most = d.choice((2, 20, 200))
    return draw_case(d, operator, {"x": {"low": -most, "high": most}, "target": PROBABILITIES})
