import importlib

import numpy as np
import pytest
from onnx import helper
from onnx.backend.test.case import node

from ascops_conv import deform_conv2d
from ascops_devkit.bench import onnx_runtime

# Importing a module makes its cases. The public loader would make those of every operator.
importlib.import_module("onnx.backend.test.case.node.deformconv")
NODE_TESTS = [c for c in node._NodeTestCases if c.model.graph.node[0].op_type == "DeformConv"]


def test_the_node_tests_were_found():
    assert len(NODE_TESTS) >= 4


@pytest.mark.parametrize("case", NODE_TESTS, ids=lambda case: case.name)
def test_node_tests(case):
    attrs = {a.name: helper.get_attribute_value(a) for a in case.model.graph.node[0].attribute}
    pads = attrs.get("pads", [0] * 4)
    assert pads[:2] == pads[2:]
    steps = (attrs.get("strides", 1), pads[:2], attrs.get("dilations", 1))
    ((inputs, (expected,)),) = case.data_sets
    x, weight, offset, bias, mask = [*inputs, None, None][:5]
    actual = deform_conv2d(x, offset, weight, bias, *steps, mask)
    np.testing.assert_allclose(actual, expected, case.rtol, case.atol, strict=True)


@pytest.mark.parametrize("modulated", [False, True])
@pytest.mark.parametrize(
    ("shape", "kernel", "stride", "padding", "dilation", "groups", "offset_groups"),
    [
        ((2, 64, 56, 56), (3, 3), (1, 1), (1, 1), (1, 1), 1, 1),
        ((3, 12, 11, 9), (2, 3), (2, 1), (0, 3), (3, 2), 2, 3),
        ((1, 8, 7, 7), (5, 1), (1, 3), (2, 0), (1, 1), 8, 2),
    ],
)
def test_onnx_runtime(shape, kernel, stride, padding, dilation, groups, offset_groups, modulated):
    n, c, *sizes = shape
    spans = np.add(sizes, np.multiply(2, padding)) - np.multiply(dilation, np.subtract(kernel, 1))
    outputs, taps = (spans - 1) // stride + 1, offset_groups * kernel[0] * kernel[1]
    shapes = [shape, (c, c // groups, *kernel), (n, 2 * taps, *outputs), (c,), (n, taps, *outputs)]
    random = np.random.default_rng(0)
    x, weight, offset, bias, mask = (random.standard_normal(s, np.float32) for s in shapes)
    if not modulated:
        bias = mask = None
    attrs = {
        "strides": stride,
        "pads": padding * 2,
        "dilations": dilation,
        "group": groups,
        "offset_group": offset_groups,
    }
    peer = onnx_runtime("DeformConv", attrs)
    (expected,) = peer.prepare(x, weight, offset, bias, mask)["fresh"]()()
    actual = deform_conv2d(x, offset, weight, bias, stride, padding, dilation, mask)
    # The peer adds shifts to coordinates in float32, which moves a tap by up to 2^-19 of a pixel.
    np.testing.assert_allclose(actual, expected, 0, 1e-5 * np.abs(expected).max(), strict=True)
