"""Each way in which the channel driver cuts group norm's groups."""

import dataclasses

import numpy as np
import pytest

import ascops
from ascops_devkit import CheckedBackend
from ascops_devkit.testing import assert_matches_reference

forward, backward = ascops.get("GroupNormV2"), ascops.get("GroupNormGrad")
PLACES = [("cpu", "host"), *(("checked", each) for each in ("host", "ascend910b", "ascend950"))]


@pytest.fixture(params=PLACES, ids="-".join)
def place(request):
    backend, name = request.param
    platform = dataclasses.replace(ascops.platform(name), cores=8, core_bytes=1, ub_bytes=65_536)
    with ascops.using(CheckedBackend(strict=True) if backend == "checked" else backend, platform):
        yield platform


def inputs(format, nchw, dtype="f4"):
    """Each group has a mean of its own, and the first image's are far from 0."""
    random = np.random.default_rng(nchw)
    dy, x = random.standard_normal((2, *nchw), "f4")
    x += np.linspace(-1, 1, nchw[1], dtype="f4")[:, None, None]
    x[0] += 300
    axes = ["NCHW".index(letter) for letter in format]
    images = (np.ascontiguousarray(each.transpose(axes)).astype(dtype) for each in (dy, x))
    return *images, *random.standard_normal((2, nchw[1]), "f4")


def check(format, nchw, groups, dtype="f4"):
    (dy, x, gamma, beta), attrs = (
        inputs(format, nchw, dtype),
        {"num_groups": groups, "format": format},
    )
    assert_matches_reference(forward, x, gamma, beta, **attrs)
    _, mean, rstd = forward(x, gamma, beta, **attrs)
    assert_matches_reference(backward, dy, mean, rstd, x, gamma, **attrs)


@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("nchw", "groups", "has_parts", "has_pieces"),
    [
        ((8, 48, 3, 7), 3, False, False),  # A vector call can start at each group.
        ((8, 70, 1, 5), 2, False, False),  # It cannot.
        ((1, 6, 25, 25), 2, True, False),
        ((2, 1302, 1, 3), 2, False, True),
        ((1, 700, 1, 520), 1, True, True),
    ],
)
def test_groups_in_one_block_and_in_several(place, format, nchw, groups, has_parts, has_pieces):
    _, x, gamma, beta = inputs(format, nchw)
    plan = forward.tiling(x, gamma, beta, num_groups=groups, format=format, platform=place)
    tiling = plan.launches[0].tiling
    assert (tiling["parts"] > 1, tiling["pieces"] > 1) == (has_parts, has_pieces)
    check(format, nchw, groups)


@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize("dtype", ascops.FLOATS, ids=str)
def test_blocks_that_are_fetched_ahead(isa, format, dtype):
    check(format, (17, 20, 57, 57), 5, dtype)
