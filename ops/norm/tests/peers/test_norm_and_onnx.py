import importlib

import numpy as np
import pytest
from onnx import helper
from onnx.backend.test.case import node

from ascops_devkit.bench import onnx_runtime
from ascops_devkit.testing import Cancellation, stat_rel_err
from ascops_norm import bn_infer, rms_norm

_DEFAULT_EPSILON = 1e-5  # ONNX's, for both operators.


def attributes(case):
    return {a.name: helper.get_attribute_value(a) for a in case.model.graph.node[0].attribute}


def node_tests(module, op_type):
    # Importing a module makes its cases. The public loader would make those of every operator.
    importlib.import_module(f"onnx.backend.test.case.node.{module}")
    cases = [c for c in node._NodeTestCases if c.model.graph.node[0].op_type == op_type]
    return [case for case in cases if not attributes(case).get("training_mode")]


RMS_NORM = node_tests("rmsnormalization", "RMSNormalization")
BATCH_NORM = node_tests("batch_normalization", "BatchNormalization")


def run(op_type, attrs, *inputs):
    return onnx_runtime(op_type, attrs).prepare(*inputs)["fresh"]()()[0]


def normal(shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def test_the_node_tests_were_found():
    assert len(RMS_NORM) >= 19
    assert len(BATCH_NORM) >= 2


@pytest.mark.parametrize("case", RMS_NORM, ids=lambda case: case.name)
def test_rms_normalization_node_tests(case):
    attrs = attributes(case)
    (((x, scale), (expected,)),) = case.data_sets
    gamma = np.broadcast_to(scale, x.shape[attrs.get("axis", -1) :])
    actual = rms_norm(x, gamma, attrs.get("epsilon", _DEFAULT_EPSILON))
    np.testing.assert_allclose(actual, expected, case.rtol, case.atol, strict=True)


@pytest.mark.parametrize("case", BATCH_NORM, ids=lambda case: case.name)
def test_batch_normalization_node_tests(case):
    ((inputs, (expected,)),) = case.data_sets
    actual = bn_infer(*inputs, epsilon=attributes(case).get("epsilon", _DEFAULT_EPSILON))
    np.testing.assert_allclose(actual, expected, case.rtol, case.atol, strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(("shape", "axis"), [((7, 33), 1), ((2, 3, 8, 16), 2), ((3, 4099), 1)])
def test_rms_norm_matches_onnx_runtime(shape, axis, dtype):
    x, gamma = normal(shape, dtype), normal(shape[axis:], dtype)
    expected = run("RMSNormalization", {"axis": axis, "epsilon": 1e-3}, x, gamma)
    comparison = stat_rel_err(rms_norm(x, gamma, 1e-3), expected)
    assert comparison, comparison


@pytest.mark.parametrize("shape", [(5, 3), (2, 33, 7), (2, 16, 9, 9), (2, 4, 3, 5, 7)])
def test_bn_infer_matches_onnx_runtime(shape):
    x = normal(shape)
    scale, offset, mean, deviation = normal((4, shape[1]))
    parameters = (scale, offset, mean, deviation**2 + 0.5)
    expected = run("BatchNormalization", {"epsilon": 1e-3}, x, *parameters)
    # The data is standard normal, so the terms of the sum are of about the largest result's size.
    allowance = Cancellation(np.abs(expected).max())
    comparison = stat_rel_err(bn_infer(x, *parameters, epsilon=1e-3), expected, allowance)
    assert comparison, comparison
