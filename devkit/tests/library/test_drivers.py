"""The element-wise and row drivers, through operators that use all of them."""

import dataclasses
import importlib
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import KernelError, KernelSource, PluginError, drivers
from ascops_devkit import Kernel
from ascops_devkit.testing import assert_matches_reference, unreached_variants
from ascops_devkit.testing._verify import verify
from ascops_devkit.trace import trace

CHIPS = ["ascend910b", "ascend950"]


@pytest.fixture(scope="module")
def medley(install):
    install(Path(__file__).with_name("flat_ops"), "medley")
    return importlib.import_module("flat_ops.medley.definition").Medley()


@pytest.fixture(scope="module")
def layer_norm(install):
    install(Path(__file__).with_name("row_ops"), "layer_norm")
    return importlib.import_module("row_ops.layer_norm.definition").LayerNorm()


def flat_inputs(size, dtype="f4"):
    state, a, b, c, d = 1 + np.random.default_rng(size).random((5, size), "f4")
    return *(each.astype(dtype) for each in (state, a, b)), c, d.astype(dtype), np.ones(1, dtype)


def row_inputs(slow, cols, dtype="f4"):
    x = 1 + np.random.default_rng(cols).random((len(slow), cols), "f4")
    x[:, ::2] -= 8
    return x.astype(dtype), np.ones(cols, dtype), np.full(cols, 10, "f4"), np.array(slow, dtype)


@pytest.mark.parametrize("name", ["medley", "layer_norm"])
def test_generated_cases(request, name, place):
    operator = request.getfixturevalue(name)
    report = verify(operator, 40)
    assert report.passed, str(report)
    assert unreached_variants(operator) == []


@pytest.mark.parametrize("slow", [[0] * 5, [0, 0, 1, 0, 0], [0, 1, 1, 0, 1], [1, 0, 0, 0, 1]])
@pytest.mark.parametrize(("cols", "variant"), [(1100, "whole_rows"), (9000, "split_rows")])
def test_rare_rows_among_others(layer_norm, place, slow, cols, variant):
    small = dataclasses.replace(place, cores=1, ub_bytes=48 << 10, tile_elements=256)
    given = row_inputs(slow, cols)
    plan = layer_norm.tiling(*given, platform=small)
    assert (plan.variant, plan.launches[0].tiling["tile_rows"]) == (variant, 0)
    with ascops.using(platform=small):
        assert_matches_reference(layer_norm, *given)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_short_rows_of_every_width_ignore_the_lanes_beyond_them(layer_norm, dtype):
    for cols in [*range(2, 35), 63, 100, 255]:
        x, gamma, beta, slow = row_inputs([0] * 64, cols, dtype)
        for rows in (1, 5, 8, 19, 32, 45):
            layer_norm(np.full_like(x, np.nan), gamma, beta, slow)  # These stay behind in UB.
            assert_matches_reference(layer_norm, x[:rows], gamma, beta, slow[:rows])


@pytest.mark.parametrize("cols", [3, 10, 40])
def test_short_rows_are_the_same_when_they_go_past_the_cache(layer_norm, cols):
    given = row_inputs([0] * 1001, cols, "f2")
    with ascops.using("cpu", dataclasses.replace(ascops.platform("host"), stream_bytes=0)):
        streamed = layer_norm(*given)
    assert streamed[0].tobytes() == layer_norm(*given)[0].tobytes()


@pytest.mark.parametrize("cols", [10, 1000, 100_000])
def test_a_rows_results_ignore_the_batch_and_the_threads(layer_norm, cols):
    x, gamma, beta, slow = row_inputs([0] * 9, cols)
    with ascops.using(ascops.CpuBackend(threads=1)):
        alone = layer_norm(x[4:5], gamma, beta, slow[:1])
    with ascops.using(ascops.CpuBackend(threads=3)):
        together = layer_norm(x, gamma, beta, slow)
    assert [each[4:5].tobytes() for each in together[:2]] == [each.tobytes() for each in alone[:2]]


@pytest.mark.parametrize("size", [8, 1000])
def test_a_positional_formula_finds_bfloat16_and_bits_in_order(medley, place, size):
    places = importlib.import_module("flat_ops.medley.definition").Places()
    wanted = np.random.default_rng(size).random(size) < 0.7
    (y,) = places(np.packbits(wanted, bitorder="little"))
    assert np.array_equal(y, np.where(wanted, np.arange(size) % 256, -1))


@pytest.mark.parametrize("cols", [10, 1000, 100_000])
def test_the_column_sums_of_a_few_rows_are_rounded_without_the_workspace(layer_norm, place, cols):
    given = row_inputs([0, 0], cols, "f2")
    plan = layer_norm.tiling(*given, platform=place)
    assert plan.launches[-1].tiling["stage"] == 2 * layer_norm.reductions
    assert plan.workspace_bytes < 4 * cols
    assert_matches_reference(layer_norm, *given)


def test_a_sums_error_does_not_grow(medley):
    """A running float32 sum of equal terms rounds the same way each time."""
    state, tenths, ones = np.array([[1], [0.1], [1]], "f4").repeat(1 << 20, axis=1)
    with ascops.using("cpu", dataclasses.replace(ascops.platform("host"), cores=1)):
        total = medley(state, tenths, ones, ones, ones, ones[:1])[3]
    np.testing.assert_allclose(total, np.float32(0.1) * 2.0**20, rtol=2e-6)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("medley", flat_inputs(30_000, "bfloat16")),
        ("layer_norm", row_inputs([0] * 40, 10, "f2")),
        ("layer_norm", row_inputs([0] * 2, 5000, "f2")),
        ("layer_norm", row_inputs([0], 30_000, "f2")),
    ],
)
def test_a_twin_knows_its_drivers_ub_to_the_byte(request, name, given, chip):
    operator = request.getfixturevalue(name)
    two = dataclasses.replace(ascops.platform(chip), cores=2)
    planned = [launch.ub_bytes for launch in operator.tiling(*given, platform=two).launches]
    assert [launch.ub_bytes for launch in trace(operator, *given, platform=two).launches] == planned


@pytest.mark.parametrize("chip", CHIPS)
def test_six_streams_overlap_their_computing(medley, chip):
    one = dataclasses.replace(ascops.platform(chip), cores=1)
    assert trace(medley, *flat_inputs(40_000), platform=one).launches[0].overlap > 0.8


def test_a_tiling_that_understates_the_reductions_is_found(layer_norm):
    class Understated(type(layer_norm)):
        reductions = 2

    with ascops.using("checked"), pytest.raises(KernelError, match="more reductions than"):
        Understated()(*row_inputs([0], 10))


def source_with(folder, formula, array="In<float>(x)"):
    (folder / "kernel.cpp").write_text(
        '#include "ascops/elementwise.h"\nusing namespace ascops;\n'
        f"struct F {{ void operator()(Value& x) const {{ {formula} }} }};\n"
        f"__global__ __vector__ void entry(GM_ADDR x, MapTiling t) {{ Map(t, F(), {array}); }}\n"
    )
    return KernelSource(folder / "kernel.cpp")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Value a = x, b = x, c = x, d = x, e = x, f = x, g = x;", "more values at once"),
        ("x = x < 1;", "a comparison is no number"),
    ],
)
def test_misuse_is_explained_in_words(tmp_path, formula, words):
    source = source_with(tmp_path, formula)
    (launch,) = drivers.elementwise(source, "entry", (), 3, ascops.platform("host")).launches
    with pytest.raises(KernelError, match=words):
        Kernel(source.path, "entry").run(np.ones(3, "f4"), bytes(launch.tiling))


@pytest.mark.parametrize(
    ("array", "words"), [("In<int32_t>(x)", "x's is int32_t"), ("Made(x)", "as in In<T>")]
)
def test_a_twin_refuses_arrays_that_it_cannot_read(tmp_path, array, words):
    with pytest.raises(PluginError, match=words):
        drivers.elementwise(
            source_with(tmp_path, "", array), "entry", (), 3, ascops.platform("host")
        )
