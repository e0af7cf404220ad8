"""Against ONNX Runtime, which has the forward passes of NLL and cross entropy, and no CTC."""

import numpy as np
import pytest

from ascops_devkit.bench import onnx_runtime
from ascops_loss import cross_entropy, nll_loss


@pytest.mark.parametrize(
    ("op_type", "function"),
    [("NegativeLogLikelihoodLoss", nll_loss), ("SoftmaxCrossEntropyLoss", cross_entropy)],
)
@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shape", [(33, 1000), (4, 7, 9), (2, 7, 3, 5)], ids=str)
def test_forward(op_type, function, reduction, weighted, shape):
    rng = np.random.default_rng(0)
    target = rng.integers(shape[1], size=shape[:1] + shape[2:])
    target.flat[::4] = 2
    inputs = [rng.normal(-5, 1, shape).astype(np.float32), target]
    if weighted:
        inputs.append(rng.uniform(0.5, 2, shape[1]).astype(np.float32))
    attrs = {"reduction": reduction, "ignore_index": 2}
    run = onnx_runtime(op_type, attrs, opset=13).prepare(*inputs)["fresh"]()
    np.testing.assert_allclose(function(*inputs, **attrs), run()[0], rtol=1e-5, strict=True)
