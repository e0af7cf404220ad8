import numpy as np

from ascops_devkit.testing import Case, Draw


def draw(d: Draw) -> Case:
    cols = d.size(edges=(16, 256, 512, d.platform.ub_bytes // 4))
    rows = d.size(max(3, d.budget // cols), least=0, edges=(248,))
    leading = () if rows == 1 and d.chance() else d.shape(rows, most_rank=4)
    scale = d.choice((2.0, 20.0, 1e4))
    features = d.floats((rows, cols), d.dtype(), -scale, scale)
    labels = d.integers(rows, d.choice(("int64", "int32")), 0, cols - 1)
    if d.chance(0.2):  # A trained model: the label's probability is close to 1.
        features[np.arange(rows), labels] = scale + 15
    if d.chance(0.2):  # Masked classes, whole tiles and whole rows of them.
        features[::2, : d.size(cols)] = -np.inf
    return Case(features.reshape((*leading, cols)), labels.reshape(leading))
