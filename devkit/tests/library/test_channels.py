"""The channel driver's sums, through a batch norm. BNInfer's tests cover the rest of it."""

import dataclasses
import importlib
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference, unreached_variants
from ascops_devkit.testing._verify import verify


@pytest.fixture(scope="module")
def batch_norm(install):
    install(Path(__file__).with_name("channel_ops"), "batch_norm")
    return importlib.import_module("channel_ops.batch_norm.definition").BatchNorm()


def inputs(shape, channels):
    random = np.random.default_rng(shape)
    return 1 + random.random(shape, "f4"), np.ones(channels, "f4"), np.full(channels, 30, "f4")


def test_generated_cases(batch_norm, place):
    report = verify(batch_norm, 40)
    assert report.passed, str(report)


def test_cases_reach_every_variant(batch_norm):
    assert unreached_variants(batch_norm) == []


@pytest.mark.parametrize(
    ("format", "shape", "channels", "launches"),
    [
        ("NCHW", (70, 4, 3, 3), 4, None),
        ("NCHW", (2, 4, 25, 25), 4, 1),
        ("NCHW", (30, 12, 7, 7), 12, 1),  # Clipped steps, and whole ones.
        ("NCHW", (50, 12, 7, 7), 12, None),  # On `host`, cores take whole images.
        ("NCHW", (7, 12, 3, 3), 12, 1),  # A Clipped step reaches on over other channels.
        ("NCHW", (70, 8, 2, 2), 8, None),  # On `host`, an image is a row.
        ("NCHW", (9, 3, 5, 5), 3, None),
        ("NCHW", (9, 1, 7, 7), 1, 6),
        ("NCHW", (3, 2, 25, 41), 2, 6),
        ("NHWC", (2, 40, 41, 3), 3, 6),
        ("NHWC", (1, 17, 17, 131), 131, 6),
        ("NC1HWC0", (2, 4, 3, 5, 16), 50, 1),
        ("NC1HWC0", (3, 1, 3, 5, 3000), 2, None),  # Some blocks hold nothing but padding.
    ],
)
def test_sums_on_one_core_and_on_several(batch_norm, place, format, shape, channels, launches):
    four = dataclasses.replace(place, cores=4, core_bytes=1)
    given = inputs(shape, channels)
    assert launches in (None, len(batch_norm.tiling(*given, format=format, platform=four).launches))
    with ascops.using(platform=four):
        assert_matches_reference(batch_norm, *given, format=format)


@pytest.mark.parametrize(
    ("format", "grouping", "message"),
    [
        ("NCHW", {"group_size": 4}, "they are 4 and 6"),
        ("NCHW", {"period": 4}, "they are 1 and 4"),
        ("NHWC", {"period": 3}, "the period is the width"),
        ("NHWC", {"group_size": 2}, "groups need a GroupIn or a GroupOut"),
    ],
)
def test_groups_that_the_driver_cannot_walk(format, grouping, message):
    source = ascops.KernelSource(Path(__file__).with_name("channel_ops") / "batch_norm" / "any")
    layout = ascops.drivers.channel_layout((2, 6, 5, 6), format, 6)
    host, types = ascops.platform("host"), (ascops.FLOAT32,)
    with pytest.raises(ascops.TilingError, match=message):
        ascops.drivers.channels(source, "batch_norm", types, layout, host, **grouping)


@pytest.mark.parametrize(
    ("shape", "has_parts", "streams"),
    [
        ((32, 64, 56, 56), False, True),
        ((32, 1024, 14, 14), False, True),
        ((32, 2048, 7, 7), False, False),  # Most of its planes start off 16 bytes.
        ((512, 512, 7, 7), True, False),
    ],
)
def test_how_a_cpu_walks_large_batches(batch_norm, shape, has_parts, streams):
    x, each = ascops.TensorDesc(shape, "float32"), ascops.TensorDesc(shape[1:2], "float32")
    tiling = batch_norm.tiling(x, each, each, platform="host").launches[0].tiling
    assert (tiling["parts"] > 1, tiling["stream"]) == (has_parts, streams)


def test_a_mean_of_nothing_is_nan(batch_norm, place):
    _, y, mean, _ = batch_norm(*inputs((0, 3, 2, 2), 3))
    assert (y.size, np.isnan(mean).tolist()) == (0, [True] * 3)


@pytest.mark.parametrize(("format", "shape"), [("NCHW", (1, 1, 1, -1)), ("NHWC", (1, 1, -1, 512))])
def test_a_sums_error_does_not_grow(batch_norm, format, shape):
    """A running float32 sum of equal terms rounds the same way each time."""
    x = np.full(1 << 22, 0.1, "f4").reshape(shape)
    ones = np.ones(x.shape[format.index("C")], "f4")
    with ascops.using("cpu", dataclasses.replace(ascops.platform("host"), cores=1)):
        mean = batch_norm(x, ones, ones.copy(), format=format)[2]
    np.testing.assert_allclose(mean, np.float32(0.1), rtol=2e-6)


@pytest.mark.parametrize(("format", "shape"), [("NCHW", (9, 3, 99, 99)), ("NHWC", (9, 99, 99, 3))])
def test_threads_change_no_bit(batch_norm, format, shape):
    def run(threads):
        with ascops.using(ascops.CpuBackend(threads=threads)):
            return [each.tobytes() for each in batch_norm(*inputs(shape, 3), format=format)]

    assert run(1) == run(2) == run(3)
