"""Whole projects, from their files to their results."""

import dataclasses
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import TensorDesc
from ascops_devkit import CheckedBackend, load_project
from ascops_devkit.project import HostBuildError, KernelBuildError

SAMPLES = Path(__file__).resolve().parent / "samples"


def on(chip):
    return ascops.using(CheckedBackend(strict=True), chip)


def ramp(count, dtype="f4"):
    return np.arange(count).astype(dtype)


def places(error):
    (finding,) = error.value.findings
    return finding.kind, [(Path(a.lines[0].file), a.lines[0].text) for a in finding.accesses]


@pytest.fixture(scope="module")
def affine():
    return load_project(SAMPLES / "generated", name="Affine")


@pytest.fixture(scope="module")
def sum_list():
    return load_project(SAMPLES / "checkout/experimental/math/sum_list")


@pytest.fixture(scope="module")
def keep_above():
    return load_project(SAMPLES / "checkout/math/keep_above", [SAMPLES / "library"])


def test_the_opdef_declares_it(affine):
    assert isinstance(affine, ascops.Operator)
    assert (affine.name, affine.chips) == ("Affine", ("ascend910b",))
    assert affine.inputs == (
        ascops.Input("x", ("f4", "f2")),
        ascops.Input("bias", ("f4", "f2"), optional=True),
    )
    assert [(each.name, each.kind, each.default) for each in affine.attrs] == [
        ("terms", "ListFloat", (1, 0)),
        ("fault", "String", ""),
    ]
    assert str(affine.rows("ascend910b")[1]) == "x float16, bias float16, y float16"
    assert affine.infer_shape((3, -1)) == ((3, -1),)
    assert affine.infer_dtype("f2") == (np.float16,)
    with pytest.raises(ascops.UnknownOperatorError):
        ascops.get("Affine")


@pytest.mark.parametrize("count", [1, 64, 131, 64 * 50 + 3])
def test_host_declared_structs_and_padding_and_more_blocks_than_cores(affine, count):
    x = ramp(count)
    with on("ascend910b"):
        (y,) = affine(x, terms=[2, 0.5])
    np.testing.assert_array_equal(y, 2 * x + 0.5)


def test_an_optional_input_another_row_and_another_key(affine):
    x, bias = ramp(200, "f2").reshape(4, 50), ramp(400, "f2").reshape(4, 100)[:, ::2]
    with on("ascend910b"):
        (y,) = affine(x, bias, terms=(3, 0))
    assert y.dtype == np.float16
    np.testing.assert_array_equal(y, 3 * x + bias)


def test_a_plan_needs_no_kernel(affine):
    plan = affine.tiling(TensorDesc((130,), "f2"), TensorDesc((130,), "f2"), platform="ascend910b")
    (launch,) = plan.launches
    assert (launch.key, launch.cores, plan.workspace_bytes) == (2, 3, 0)
    assert not launch.program.auto_sync
    macros = {"DTYPE_BIAS": "half", "ORIG_DTYPE_Y": "DT_FLOAT16", "FORMAT_X": "FORMAT_ND"}
    assert macros.items() <= dict(launch.program.defines).items()


def test_empty_outputs_launch_nothing(affine):
    with on("ascend910b"):
        assert affine(np.empty((0, 3), "f4"))[0].shape == (0, 3)


@pytest.mark.parametrize(
    ("inputs", "attrs", "error", "message"),
    [
        ([ramp(8)], {"terms": [1]}, ascops.TilingError, "terms has 1 numbers"),
        ([ramp(8), ramp(9)], {}, ascops.ShapeError, "bias is not like x"),
        ([ramp(8), ramp(8, "f2")], {}, ascops.DTypeError, "they are x float32, bias float16"),
        ([ramp(8)], {"terms": 1.0}, ascops.ArgumentError, "terms must be a ListFloat"),
        ([ramp(8)], {"terms": ["1", 2]}, ascops.ArgumentError, "terms must be .* a number"),
        ([ramp(8)], {"out": ramp(9)}, ascops.ShapeError, r"out's y must have shape \(8,\)"),
        ([ramp(8)], {"out": 3}, ascops.ArgumentError, "out's y must be a NumPy array"),
    ],
)
def test_refusals(affine, inputs, attrs, error, message):
    with on("ascend910b"), pytest.raises(error, match=rf"(?s)^\[Affine\] .*{message}"):
        affine(*inputs, **attrs)


def test_a_trusted_out_takes_the_place_of_inference():
    direct = load_project(SAMPLES / "generated", name="Affine", trust_out=True)
    x, out = ramp(8), np.empty((2, 4), "f4")
    with on("ascend910b"):
        assert direct(x)[0].shape == (8,)
        direct(x, out=out)
        (y,) = direct.launch(direct.plan("ascend910b", [x], {}, shapes=[(4, 2)]), [x], [None])
    assert (out.tolist(), y.tolist()) == (x.reshape(2, 4).tolist(), x.reshape(4, 2).tolist())


def test_it_runs_only_on_its_chips(affine):
    with pytest.raises(ascops.ArgumentError, match="platform='ascend910b'"):
        affine(ramp(8))
    with on("ascend950"), pytest.raises(ascops.ArgumentError, match="built for ascend910b"):
        affine(ramp(8))


def test_faults_of_the_tiling(affine):
    with on("ascend910b"):
        with pytest.raises(ascops.KernelError) as caught:
            affine(ramp(8), fault="crash")
        kind, [(file, text)] = places(caught)
        assert (kind, file) == ("host-crash", SAMPLES / "generated/op_host/affine.cpp")
        assert "64 / (" in text
        for count, kind in (8, "launch-bound"), (72, "unwritten-output"):
            with pytest.raises(ascops.KernelError) as caught:
                affine(ramp(count), fault="tail")
            assert places(caught) == (kind, [])


def test_the_projects_auto_sync_setting_counts_and_defines_come_last():
    unordered = load_project(SAMPLES / "generated", defines={"ORDERED": 0}, name="Affine")
    with on("ascend910b"), pytest.raises(ascops.KernelError) as caught:
        unordered(ramp(8))
    kind, [(_, first), (_, second)] = places(caught)
    assert (kind, first[:4], second[:4]) == ("missing-sync", "Muls", "Adds")


def test_a_project_as_windows_saves_it_is_left_as_it_was(tmp_path):
    folder = shutil.copytree(SAMPLES / "generated", tmp_path / "我的 算子")
    files = sorted(each for each in folder.rglob("*") if each.is_file())
    for number, file in enumerate(files):
        # The second byte of the third character is a backslash in GBK.
        comment = ("#" if file.suffix == ".txt" else "//") + " 算子 誠.\n"
        text = (file.read_text() + comment).replace("\n", "\r\n")
        file.write_bytes(text.encode("utf-8-sig" if number % 2 else "gbk"))
    before = {each: each.stat().st_mtime_ns for each in folder.rglob("*")}
    op = load_project(folder, name="Affine")
    with on("ascend910b"):
        np.testing.assert_array_equal(op(ramp(70), terms=(2, 1))[0], 2 * ramp(70) + 1)
    assert not op.auto_sync("ascend910b")
    assert {each: each.stat().st_mtime_ns for each in folder.rglob("*")} == before

    kernel = folder / "op_kernel/maths/affine_kernel.cpp"
    kernel.write_text("""
        void affine(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
          KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
          const int line = g_coreType == AscendC::AIC ? 2 : AscendC::GetSubBlockIdx();
          for (int i = 0; i < 16; ++i) ((__gm__ float*)y)[16 * line + i] = line;
        }""")
    with on("ascend910b"):
        np.testing.assert_array_equal(op(ramp(48))[0], ramp(48) // 16)
    for text, message in (
        ("void affine() { AscendC::RpSort16(); }", "ascops lacks RpSort16"),
        ("void affine(GM_ADDR) {}", "too many arguments to function"),
    ):
        kernel.write_text(text)
        with on("ascend910b"), pytest.raises(KernelBuildError, match=message):
            op(ramp(70))


def test_host_code_that_does_not_build():
    with pytest.raises(HostBuildError, match=r"(?s)^\[Unfinished\] .*NotWrittenYet"):
        load_project(SAMPLES / "generated", name="Unfinished")


def test_lists_template_keys_and_the_defaults_without_inference(sum_list):
    x = [ramp(6, "i4").reshape(2, 3) + each for each in range(3)]
    with on("ascend950"):
        (y,) = sum_list(x)
        assert (y.shape, y.dtype) == ((2, 3), np.int32)
        np.testing.assert_array_equal(y, 10 * sum(x))
        out = np.empty(4, "f4")
        assert sum_list(x, platform_=1, out=out)[0] is out
        np.testing.assert_array_equal(out, sum(x).ravel()[:4])
        with pytest.raises(ascops.TilingError, match="outside every ASCENDC_TPL_SEL"):
            sum_list(x, platform_=100)


def test_rows_are_chosen_in_a_plan(sum_list):
    assert sum_list.chips == ("ascend950", "ascend910b")
    assert [sum_list.auto_sync(chip) for chip in sum_list.chips] == [False, True]
    ints, floats, strings = sum_list.rows("ascend950")
    assert (ints.unusable, strings.unusable) == (None, "ascops lacks tensors of DT_STRING")
    x = [ramp(5, "i4")] * 2
    fewer = dataclasses.replace(ascops.platform("ascend950"), cores=56)
    plan = sum_list.plan(fewer, [x], {"platform_": 1}, floats)
    assert plan.launches[0].kernel == "sum_list<float, 1>"
    assert sum_list.plan(fewer, [x], {}, shapes=[(2,)]).outputs["y"] == TensorDesc((2,), "i4")
    with on(fewer):
        (y,) = pickle.loads(pickle.dumps(sum_list)).launch(plan, [x], [None])
    assert y.dtype == np.float32
    np.testing.assert_array_equal(y, 2 * ramp(5))


def test_the_main_tree(keep_above):
    x, calls, kept = np.float32([1, 4, 2.5, 3]), np.int32([5]), np.empty(4, "f4")
    with on("ascend950"):
        for limit, expected in (2.25, [4, 2.5, 3]), (2.75, [4, 3]):
            *_, total, shapes = keep_above(x, limit, calls, out=(None, kept, None, None))
            assert list(shapes[:2]) == [1, len(expected)]
            assert (list(kept[: len(expected)]), total) == (expected, 7 + sum(expected))
        assert calls == 7
        with pytest.raises(ascops.ShapeError, match="shape of kept open, so pass it in out="):
            keep_above(x, 0.0, calls)
    plan = keep_above.plan("ascend950", [x, 0.0, calls], {}, shapes=[None, (4,), None, None])
    assert plan.workspace_bytes == 96


def test_a_finding_names_the_neighbours_own_file_and_nothing_is_written(keep_above):
    calls, kept, total = np.int32([5]), np.ones(8, "f4"), np.ones(1, "f4")
    with on("ascend950"), pytest.raises(ascops.KernelError) as caught:
        keep_above(ramp(64), 0.0, calls, out=(None, kept, total, None))
    kind, [(file, _)] = places(caught)
    assert (kind, file) == (
        "out-of-buffer",
        SAMPLES / "checkout/math/compact/op_kernel/arch35/compact.h",
    )
    assert (calls, kept.sum(), total) == (5, 8, 1)


def test_one_chips_broken_tiling_leaves_the_other(keep_above):
    assert keep_above.chips == ("ascend950", "ascend910b")
    with pytest.raises(HostBuildError, match="not written yet"):
        keep_above.rows("ascend910b")
