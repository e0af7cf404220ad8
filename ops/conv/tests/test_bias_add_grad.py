import ml_dtypes
import numpy as np
import pytest

import ascops
from ascops import ShapeError

bias_add_grad = ascops.get("BiasAddGrad")


@pytest.mark.parametrize(
    ("data_format", "shape"), [("NCHW", (1, 3, 48, 48)), ("NHWC", (1, 48, 48, 3))]
)
def test_bfloat16_is_added_up_in_float32(data_format, shape):
    (y,) = bias_add_grad(np.ones(shape, ml_dtypes.bfloat16), data_format=data_format)
    assert y.dtype == ml_dtypes.bfloat16
    assert y.tolist() == [2304] * 3


def test_the_channel_is_counted_from_the_end():
    x = np.arange(16, dtype=np.float32).reshape(2, 1, 2, 2, 2)
    assert bias_add_grad(x)[0].tolist() == [56, 64]
    assert bias_add_grad(x, data_format="NCHW")[0].tolist() == [44, 76]


def test_an_empty_batch_gives_zeros():
    assert bias_add_grad(np.ones((0, 4, 3), np.float32))[0].tolist() == [0, 0, 0]


def test_unknown_sizes():
    assert bias_add_grad.infer_shape((-1, 5, -1, 7), data_format="NCHW") == ((5,),)
    assert bias_add_grad.infer_shape((-2,)) == ((-1,),)


@pytest.mark.parametrize(("data_format", "shape"), [("NCHW", (4, 3)), ("NHWC", ())])
def test_too_few_axes_are_refused(data_format, shape):
    with pytest.raises(ShapeError, match=f"{data_format} x must have rank"):
        bias_add_grad(np.ones(shape, np.float32), data_format=data_format)
