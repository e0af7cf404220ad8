import numpy as np

from ascops import Array
from ascops_devkit.testing import Allowance, Case, Draw, NormalSamples
from ascops_random._shared.cases import draw_state


def draw(d: Draw) -> Case:
    return Case(*draw_state(d), np.array(d.choice((1, 3)), np.int32), dtype=d.dtype())


def allowances(*inputs: Array, expected: tuple[Array]) -> dict[str, Allowance]:
    return {"y": NormalSamples(rounded=expected)}
