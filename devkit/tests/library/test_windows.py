"""The window driver without weights, through a pooling. The convolutions' tests cover the rest."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import ascops


@pytest.fixture(scope="module")
def pool(install):
    install(Path(__file__).with_name("window_ops"), "pool")
    return importlib.import_module("window_ops.pool.definition").Pool()


@pytest.mark.parametrize("adds", [False, True])
@pytest.mark.parametrize(
    ("format", "nchw", "kernel", "stride", "on_host"),
    [
        ("NCHW", (2, 19, 9, 12), 3, 2, "patches"),
        ("NCHW", (1, 2, 3, 300), 2, 1, "patches"),
        ("NHWC", (1, 70, 4, 5), 5, 1, "patches"),
        ("NHWC", (2, 32, 9, 17), 3, 2, "in_place"),
        ("NHWC", (0, 32, 9, 17), 3, 2, "empty"),
    ],
)
def test_padding_counts_for_nothing(pool, place, format, nchw, kernel, stride, on_host, adds):
    """The pixels are negative, so a padding of 0 would be the largest."""
    x = np.random.default_rng(nchw).integers(-99, 0, nchw).astype("f4")
    pads = [(0, 0)] * 2 + [(kernel // 2,) * 2] * 2
    padded = np.pad(x, pads, constant_values=0 if adds else -np.inf)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (kernel, kernel), (2, 3))
    expected = (np.sum if adds else np.max)(windows[:, :, ::stride, ::stride], (4, 5))

    axes = ["NCHW".index(axis) for axis in format]
    given = x.transpose(axes).copy()
    attrs = {"kernel": kernel, "stride": stride, "format": format, "adds": adds}
    np.testing.assert_array_equal(pool(given, **attrs)[0], expected.transpose(axes))
    assert not place.is_host or pool.tiling(given, **attrs).variant == on_host


@pytest.mark.parametrize(("kernel", "stride"), [(61, 1), (1, 128)])
def test_what_a_chip_cannot_take_is_refused(pool, kernel, stride):
    x, chip = np.ones((1, 1, 300, 300), "f4"), ascops.platform("ascend910b")
    with pytest.raises(ascops.TilingError, match=r"a window of 16 channels must fit UB, .* 127: "):
        pool.tiling(x, kernel=kernel, stride=stride, format="NCHW", adds=False, platform=chip)
