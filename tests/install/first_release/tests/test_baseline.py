import numpy as np
import pytest

import ascops

op = ascops.get("Baseline")


def test_inference():
    assert op.infer_shape((8, -1)) == ((8, -1),)
    assert op.infer_dtype("float16") == (np.float16,)


def test_known_values(isa):
    (y,) = op(np.float32([1, 2, 4]), alpha=3.0)
    assert y.tolist() == [3, 6, 12]


@pytest.mark.generated("Baseline")
def test_generated_cases(share):
    """On each instruction set, and under the checker for each chip."""
    report = share.run()
    assert report.passed, str(report)
