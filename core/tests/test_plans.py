import ctypes
import dataclasses
import threading

import numpy as np
import pytest

import ascops
from ascops import TensorDesc, TilingError
from ascops._plan import validate
from ascops.tiling import largest_fit, split_flat

X = TensorDesc((4,), "float32")


def test_the_tiling_struct_is_packed_as_c_lays_it_out(blend):
    class Struct(ctypes.Structure):
        _fields_ = (
            ("flag", ctypes.c_bool),
            ("elements", ctypes.c_int64),
            ("weight", ctypes.c_float),
            ("steps", ctypes.c_uint8 * 3),
        )

    big = TensorDesc((1 << 33,), "bfloat16")
    (launch,) = blend.tiling(big, big, weight=0.5, flag=True).launches
    assert bytes(launch.tiling) == bytes(Struct(True, 1 << 33, 0.5, (1, 2, 3)))
    assert (launch.kernel, launch.args) == ("blend<bfloat16_t>", ("state", "x", "y"))


def test_a_value_too_wide_for_its_field_is_refused(blend):
    with pytest.raises(TilingError, match=r"BlendTiling.steps cannot hold \(1, 2, 256\)"):
        blend.tiling(X, X, steps=(1, 2, 256))


def test_operators_can_share_a_struct_in_a_header(tmp_path):
    (tmp_path / "shared.h").write_text("struct Shared { int16_t n; };")
    (tmp_path / "op").mkdir()
    (tmp_path / "op/kernel.cpp").write_text(
        '#include "kernel_operator.h"\n#include "../shared.h"\nvoid f(GM_ADDR x, Shared t) {}'
    )
    source = ascops.KernelSource(tmp_path / "op/tiling.py")
    assert bytes(source.launch("f", [], {"n": -1}, cores=1, ub_bytes=0).tiling) == b"\xff\xff"


def test_a_tiling_must_match_its_source(source):
    with pytest.raises(ascops.PluginError, match="differ in: extra, flag, steps, weight"):
        source.launch("blend", [], {"elements": 1, "extra": 2}, cores=1, ub_bytes=0)
    with pytest.raises(ascops.PluginError, match="has no entry `void missing"):
        source.launch("missing", [], {}, cores=1, ub_bytes=0)


@pytest.mark.parametrize(
    ("platform", "fits", "excess", "message"),
    [
        ("ascend910b", {"ub": 188_416}, "ub", "188417 bytes of UB, and ascend910b has 188416"),
        ("ascend910b", {"cores": 48}, "cores", "49 cores, and ascend910b has 48"),
        ("ascend910b", {"threads": 0}, "threads", "SIMT, which ascend910b lacks"),
        ("ascend950", {"ub": 253_952}, "ub", "253953 bytes of UB"),
        ("ascend950", {"ub": 221_184, "threads": 1}, "ub", "has 221184 available"),
        ("ascend950", {"threads": 2048}, "threads", "2049 threads in a block"),
        ("host", {"threads": 1}, "threads", "2 threads in a block"),
    ],
)
def test_the_validator_holds_each_limit_exactly(blend, platform, fits, excess, message):
    assert blend.tiling(X, X, platform=platform, **fits).platform.name == platform
    with pytest.raises(TilingError, match=rf"^\[Blend\] .*{message}"):
        blend.tiling(X, X, platform=platform, **fits | {excess: fits[excess] + 1})


def test_tiling_needs_sizes_and_values(blend):
    with pytest.raises(ascops.ShapeError, match="tiling needs every size"):
        blend.tiling(X, TensorDesc((-1,), "float32"))
    with pytest.raises(ascops.ArgumentError, match="needs the values of sizes"):
        blend.tiling(X, X, None, TensorDesc((2,), "int32"))


@pytest.mark.usefixtures("runs")
def test_plans_are_cached_by_description_and_by_values(blend):
    sizes = np.array([1, 2])
    for value in (2, 2, 3, 2):
        sizes[1] = value
        blend(np.ones(4, "f4"), np.ones(4, "f4"), float(value), sizes)
    assert [tiled[3].values for tiled in blend.tilings] == [(1, 2), (1, 3)]


@pytest.mark.usefixtures("runs")
def test_the_caches_are_bounded(blend):
    for size in [*range(1, 300), 1]:
        blend(np.ones(size, "f4"), np.ones(size, "f4"))
    assert len(blend.tilings) == 300


def test_launch_takes_only_the_plan_of_its_arrays(blend, runs):
    state, x, y = np.ones((3, 4), "f4")
    plan = blend.tiling(state, x, weight=2.0)
    blend.launch(plan, (state, x), (state, y))
    assert y.tolist() == [2] * 4
    runs.clear()
    wider = dataclasses.replace(plan.launches[0], cores=2)
    for wrong, size, error, message in [
        (plan, 2, TilingError, r"its state is float32 \(4,\), and state is float32 \(2,\)"),
        (dataclasses.replace(plan, launches=(wider,)), 4, TilingError, "has been edited"),
        (dataclasses.replace(plan, workspace_bytes=8), 4, TilingError, "has been edited"),
        (dataclasses.replace(plan, operator="Other"), 4, TilingError, "from Blend's tiling"),
        (None, 4, TilingError, "from Blend's tiling"),
    ]:
        with pytest.raises(error, match=message):
            blend.launch(wrong, (state[:size], x[:size]), (None, y[:size]))
    with pytest.raises(ascops.ShapeError, match="y must have shape"):
        blend.launch(plan, (state, x), (state, y[:3]))
    assert not runs


def test_using_nests_and_stays_in_its_thread(blend, runs):
    seen = []
    with ascops.using(platform="Ascend910B"):
        with ascops.using(platform="ascend950"):
            assert blend.tiling(X, X).platform.cores == 64
        thread = threading.Thread(target=lambda: seen.append(blend.tiling(X, X).platform.name))
        thread.start()
        thread.join()
        seen.append(blend.tiling(X, X).platform.name)
    assert [*seen, blend.tiling(X, X).platform.name] == ["host", "ascend910b", "host"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"platform": "ascend910b"}, "the cpu back end runs host: .* backend='checked'"),
        ({"platform": "ascend910"}, "did you mean ascend910b"),
        ({"backend": "cpus"}, "did you mean cpu"),
    ],
)
def test_using_refuses_what_cannot_run(arguments, message):
    with pytest.raises(ascops.ArgumentError, match=message), ascops.using(**arguments):
        pass


@pytest.mark.parametrize("change", [{"cores": 0}, {"ub_bytes": -1}, {"cores": 2.0}, {"arch": 7}])
def test_a_platform_is_checked(change):
    with pytest.raises(ascops.ArgumentError, match=next(iter(change))):
        dataclasses.replace(ascops.platform("host"), **change)


def test_largest_fit():
    assert largest_fit(1000, lambda n: 3 * n, most=4096, step=64) == 320
    assert largest_fit(10**6, lambda n: 3 * n, most=130, step=64) == 128
    assert largest_fit(0, lambda n: 3 * n, most=4096, step=64) == 64


@pytest.mark.parametrize("elements", [1, 64, 65, 4099, 48 * 8192 + 1, 1 << 33])
def test_split_flat_gives_every_core_a_tile_that_fits(elements):
    platform = ascops.platform("ascend910b")
    cores, tile = split_flat(platform, elements, 8 * elements, lambda tile: 32 * tile)
    assert 32 * tile <= platform.ub_bytes
    assert tile % 64 == 0
    assert (cores - 1) * tile < elements
    assert cores > 40 or elements < 10_000


@pytest.mark.parametrize(
    ("fits", "excess", "message"),
    [
        ({"cores": 24}, {"cores": 25}, "25 cube cores, and ascend910b has 24"),
        ({"mix": (1, 2), "cores": 24}, {"cores": 25}, "25 cube cores"),
        ({}, {"mix": (2, 1)}, r"mix must be among \(0, 1\), .* is \(2, 1\)"),
        ({}, {"cube_bytes": ascops.CubeBytes(l1=512 << 10)}, "524288 bytes of L1, and"),
        ({}, {"cube_bytes": ascops.CubeBytes(l0c=131_073)}, "bytes of L0C, and .* has 131072"),
    ],
)
def test_a_cube_launch_must_fit_its_platform(tmp_path, fits, excess, message):
    (tmp_path / "kernel.cpp").write_text("struct T { int16_t n; };\nvoid f(T t) {}")
    chip = ascops.platform("ascend910b")
    source = ascops.KernelSource(tmp_path / "tiling.py")
    launch = source.launch("f", [], {"n": 1}, cores=2, cube=ascops.CubeBytes.of(chip))
    assert str(launch).startswith("f: 2 cube cores, 524,160 B of L1, 65,536 B of L0A")
    validate(ascops.Plan("", (dataclasses.replace(launch, **fits),), platform=chip))
    with pytest.raises(TilingError, match=message):
        validate(ascops.Plan("", (dataclasses.replace(launch, **fits | excess),), platform=chip))


def test_a_plan_keeps_the_sign_of_a_zero(blend):
    plans = [blend.tiling(X, X, weight=zero) for zero in (0.0, -0.0, 0.0)]
    assert [repr(plan.launches[0].tiling["weight"]) for plan in plans] == ["0.0", "-0.0", "0.0"]
