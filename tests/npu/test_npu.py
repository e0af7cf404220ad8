"""The npu back end, against the stand-in toolkit."""

import ctypes
import json
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit.testing import assert_matches_reference

DEVKIT_TESTS = Path(__file__).parents[2] / "devkit/tests"
A_950 = "3510,56,253952"


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@pytest.fixture(scope="module")
def acl(toolkit):
    """This process's card: a 910B of 40 cores."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in toolkit.items():
            patch.setenv(name, value)
        yield ctypes.CDLL(f"{toolkit['ASCEND_HOME_PATH']}/lib64/libstand_in.so")


@pytest.fixture
def card(acl):
    with ascops.using("npu") as target:
        yield target.platform
    assert acl.stand_in_live() == 0


@pytest.fixture
def python(toolkit):
    def run(*arguments, **changes):
        variables = {k: v for k, v in (os.environ | toolkit | changes).items() if v is not None}
        return subprocess.run(
            [sys.executable, *arguments], env=variables, capture_output=True, text=True
        )

    return run


def test_plans_are_for_the_cards_own_cores_and_ub(card, acl):
    assert (card.arch, card.cores, card.ub_bytes) == (2201, 40, 188_416)
    assert_matches_reference(ascops.get("RmsNorm"), normal(200, 2000), normal(2000))
    assert (acl.stand_in_last_cores(), acl.stand_in_last_ub_bytes()) == (40, 0)
    with (
        pytest.raises(ascops.ArgumentError, match="must fit the card"),
        ascops.using(platform="ascend950"),
    ):
        pass


class Product(ascops.Operator):
    inputs = (ascops.Input("x", ["float16"]),)
    outputs = (ascops.Output("y"),)

    def infer_shape(self, x):
        return (x,)

    def infer_dtype(self, x):
        return ("float32",)

    def tiling(self, x, *, platform):
        source = ascops.KernelSource(Path(__file__).with_name("product") / "tiling.py")
        cube = ascops.CubeBytes(512, 512, 512, 1024)
        return ascops.Plan(
            "", (source.launch("product", (), {"side": 16}, cores=x.shape[0], cube=cube),)
        )


def test_a_cube_kernel_runs_on_the_cards_own_cube_cores(card, acl):
    x = np.round(3 * normal(21, 16, 16)).astype(np.float16)
    np.testing.assert_array_equal(Product()(x[:20])[0], x[:20].astype("f4") @ x[:20])
    assert (card.cube_cores, acl.stand_in_last_cores(), acl.stand_in_last_ub_bytes()) == (20, 20, 0)
    with pytest.raises(ascops.TilingError, match=r"21 cube cores, and .* has 20"):
        Product()(x)
    with (
        pytest.raises(ascops.ArgumentError, match="l0c=262144"),
        ascops.using(platform=replace(card, l0c_bytes=256 << 10)),
    ):
        pass


class Mixed(Product):
    def tiling(self, x, *, platform):
        source = ascops.KernelSource(Path(__file__).with_name("mixed") / "tiling.py")
        launch = source.launch("mixed", (), {"row": 16}, cores=x.shape[0], ub_bytes=64)
        return ascops.Plan("", (replace(launch, mix=(1, 2)),))


def test_a_mixed_kernel_is_launched_in_blocks(card, acl):
    x = np.zeros((21, 16), np.float16)
    assert Mixed()(x[:20])[0].tolist() == [[block] * 16 for block in range(20)]
    assert acl.stand_in_last_cores() == 20
    with pytest.raises(ascops.TilingError, match=r"21 cube cores, and .* has 20"):
        Mixed()(x)


def test_workspace_strides_and_an_output_over_its_input(card):
    op, x, gamma = ascops.get("RmsNorm"), normal(3, 100_000), normal(50_001)
    strided = x[:, 7:50_008]
    assert op.tiling(strided, gamma).workspace_bytes
    assert_matches_reference(op, strided, gamma)
    own = strided.copy()
    op(own, gamma, out=(own, None))
    np.testing.assert_array_equal(own, op(strided, gamma)[0])
    assert op(strided[:0], gamma)[0].shape == (0, 50_001)


def test_lists_of_tensors(card):
    names = runpy.run_path(str(DEVKIT_TESTS / "lists/list_ops/accumulate/definition.py"))
    accumulate = names["Accumulate"]()
    totals, xs = ([normal(3, 70), normal(0), normal(size, 5)[0]] for size in (1, 2))
    sums = [total + x for total, x in zip(totals, xs, strict=True)]
    _, ys = accumulate(totals, xs)
    np.testing.assert_equal((totals, ys), (sums, [2 * x for x in xs]))


def test_a_launch_with_macros_include_folders_and_tiling_bytes(card):
    names = runpy.run_path(str(DEVKIT_TESTS / "checker/test_launch.py"))
    keyed = names["Keyed"]()
    plan = keyed.tiling(auto_sync=False)
    defines = (("DTYPE_Y", "float"), ("VALUE", "5"))

    def run(y=None, key=0, auto_sync=False):
        program = replace(plan.launches[0].program, defines=defines, auto_sync=auto_sync)
        launch = replace(plan.launches[0], program=program, key=key)
        with ascops.using() as target:
            target.backend.prepare(keyed, replace(plan, launches=(launch,)))((y,))

    run(y := np.zeros(9, np.float32))
    assert y.tolist() == [10] * 9
    with pytest.raises(ascops.BackendError, match="cannot carry a tiling key: keyed's is 7"):
        run(key=7)
    with pytest.raises(
        ascops.KernelError, match="built with auto-sync off"
    ):  # The stand-in's rule.
        run(auto_sync=True)


def momentum_step(var, accum):
    ascops.get("InplaceApplyKerasMomentum")(var, accum, 0.5, np.full_like(var, 2), 0.25)


def test_state_is_updated_in_place_from_any_thread(card):
    def step(value):
        var, accum = np.full((2, 1000), value, np.float32)
        with ascops.using("npu"):
            momentum_step(var, accum)
        return {*var.tolist()}, {*accum.tolist()}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(step, (8, 16))) == [({9}, {1}), ({19}, {3})]


@pytest.mark.parametrize(
    ("call", "times"),
    [
        ("aclrtCreateStream", 1),
        ("aclrtMalloc", 5),
        ("aclrtMemcpy", 7),
        ("aclrtSynchronizeStream", 1),
        ("aclrtFree", 5),
        ("aclrtDestroyStream", 1),
    ],
)
def test_any_failure_is_reported_frees_everything_and_changes_nothing(card, acl, call, times):
    var, accum = np.full((2, 1000), 8, np.float32)
    for skip in range(times):
        acl.stand_in_fail(call.encode(), skip)
        message = rf"^\[InplaceApplyKerasMomentum\] {call} failed .*stand-in: an injected failure"
        with pytest.raises(ascops.BackendError, match=message):
            momentum_step(var, accum)
        assert acl.stand_in_live() == 0
        assert {*var.tolist(), *accum.tolist()} == {8}
    acl.stand_in_fail(call.encode(), times)  # There is no further call of that name.
    momentum_step(var, accum)
    acl.stand_in_fail(b"", 0)
    assert {*var.tolist()} == {9}


def test_a_refused_launch_is_an_error_and_not_a_result(card, acl):
    op, x, gamma = ascops.get("RmsNorm"), normal(3, 100_000), normal(100_000)
    launches = op.tiling(x, gamma).launches
    assert len(launches) > 1
    for skip, launch in enumerate(launches):
        y = np.zeros_like(x)
        acl.stand_in_fail(b"launch", skip)
        with pytest.raises(ascops.BackendError) as refusal:
            op(x, gamma, out=(y, None))
        assert f"the launch of {launch.kernel} failed with status 507000" in str(refusal.value)
        assert not y.any()
    assert_matches_reference(op, x, gamma)


def test_a_damaged_or_unusable_cache(python, tmp_path):
    script = "import ascops\nwith ascops.using('npu'): pass"
    assert python("-c", script, ASCOPS_CACHE_DIR=str(tmp_path)).returncode == 0
    (library,) = tmp_path.iterdir()
    os.truncate(library, 5000)
    assert python("-c", script, ASCOPS_CACHE_DIR=str(tmp_path)).returncode == 0
    refused = python("-c", script, ASCOPS_CACHE_DIR=str(library)).stderr.splitlines()[-1]
    assert "BackendError" in refused
    assert "set ASCOPS_CACHE_DIR" in refused


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ASCEND_HOME_PATH": None}, "needs the CANN toolkit, and ASCEND_HOME_PATH is not set"),
        ({"PATH": os.defpath}, "needs the CANN toolkit, and bisheng is not on PATH"),
        ({"STAND_IN_CARD": None}, "the toolkit is installed, but finds no card"),
        ({"STAND_IN_CARD": "2002,8,262144"}, "must be of architecture 2201"),
    ],
)
def test_what_is_missing_is_named_and_nothing_runs(python, changes, message):
    done = python("-m", "ascops", "run", "RmsNorm", "--backend", "npu", **changes)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("call", ["aclInit", "aclrtGetDeviceCount", "aclrtSetDevice"])
def test_a_failed_start_is_reported_and_may_be_tried_again(python, toolkit, call):
    done = python(
        "-c",
        f"""
import ascops, ctypes
ctypes.CDLL("{toolkit["ASCEND_HOME_PATH"]}/lib64/libstand_in.so").stand_in_fail(b"{call}", 0)
for _ in range(2):
    try:
        with ascops.using("npu") as target:
            print(target.platform.cores)
    except ascops.BackendError as error:
        print(error)
""",
    )
    failure, cores = done.stdout.splitlines()
    assert f"{call} failed with status 507000: stand-in: an injected failure" in failure
    assert cores == "40"
    assert done.stderr.endswith("stand-in: finalized\n")


def test_a_simt_kernel_declares_its_ub(python, toolkit):
    done = python(
        "-c",
        f"""
import ascops, ctypes
op, inputs = ascops.get("StatelessRandomNormalV2"), ([4], 42, [0, 0], 1)
with ascops.using("npu"):
    print(op.tiling(*inputs).ub_bytes, *op(*inputs)[0])
print(ctypes.CDLL("{toolkit["ASCEND_HOME_PATH"]}/lib64/libstand_in.so").stand_in_last_ub_bytes())
""",
        STAND_IN_CARD=A_950,
    )
    planned, *values, declared = map(float, done.stdout.split())
    assert planned == declared > 0
    assert values == pytest.approx([-0.3010157, 0.5185916, -0.1569398, -1.1760874], abs=1e-5)


def test_the_two_commands_for_a_cards_owner(python):
    verify = python("-m", "ascops", "verify", "BNInfer", "--backend", "npu", "--cases", "12")
    assert "BNInfer on npu (ascend910b card): 12 of 12" in verify.stdout, (
        verify.stdout + verify.stderr
    )
    options = ["-k", "1x4096", "--seconds", "0.001", "--peers", "none", "--json"]
    bench = python("-m", "ascops", "bench", "RmsNorm", "--backend", "npu", *options)
    assert bench.returncode == 0, bench.stderr
    assert "(npu on ascend910b card" in json.loads(bench.stdout)["machine"]


def test_it_is_listed_as_never_run_on_hardware(python):
    lines = python("-m", "ascops", "list").stdout.splitlines()
    assert any(line.split()[0] == "npu" and "Not yet run on hardware" in line for line in lines)
