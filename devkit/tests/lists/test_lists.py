"""Lists of tensors, through a real kernel."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops import ArgumentError, DTypeError, ShapeError, TensorDesc
from ascops._cli import main
from ascops._commands import run, show
from ascops_devkit import Kernel
from ascops_devkit._mutation._hunt import Fate, Hunt
from ascops_devkit._mutation._subjects import _of_operator, first_cases
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.testing import assert_matches_reference
from ascops_devkit.testing._verify import verify

SOURCE = Path(__file__).with_name("list_ops") / "accumulate/kernel.cpp"
SHAPES = [(3, 70), (), (0, 2), (5,), (2, 1, 300)]


def filled(value, shapes=SHAPES):
    return [np.full(shape, value, np.float32) for shape in shapes]


def values(arrays):
    return {value for array in arrays for value in array.flat}


@pytest.fixture(params=["cpu", "checked"])
def backend(request):
    with ascops.using(CheckedBackend(strict=True) if request.param == "checked" else "cpu"):
        yield


def test_generated_cases(accumulate, backend):
    report = verify(accumulate, 40)
    assert report.passed, str(report)


def test_the_kit_names_the_member_that_is_wrong(accumulate):
    lists = (filled(1, [(0,), (3,)]) for _ in range(2))
    with pytest.raises(AssertionError, match=r"totals\[1\]: its largest .*element \[2\] is 1"):
        assert_matches_reference(accumulate, *lists, doubled=False, overrun=-1)


def test_results_are_tuples_and_updated_members_are_the_callers(accumulate, backend):
    totals = filled(1)
    for step in (1, 2):
        updated, ys = accumulate(totals, filled(2), [])
        assert list(map(id, updated)) == list(map(id, totals))
        assert (type(updated), type(ys), [y.shape for y in ys]) == (tuple, tuple, SHAPES)
        assert (values(totals), values(ys)) == ({1 + 2 * step}, {4})
    assert accumulate(totals, filled(2), filled(3), doubled=False)[1] is None
    assert values(totals) == {10}


def test_only_some_members_need_a_copy(accumulate, backend):
    shapes = [(4,), (4,), (4,), (4,)]
    totals, xs, ys = filled(1, shapes), filled(2, shapes), filled(0, shapes)
    totals[0], xs[1] = np.ones(8, "f4")[::2], np.broadcast_to(np.float32(2), 4)
    ys[2], totals[3] = np.zeros(4, ">f4"), totals[3].view(np.recarray)
    for step in (1, 2):
        accumulate(totals, xs, out=(totals, ys))
        assert (values(totals), values(ys)) == ({1 + 2 * step}, {4})


def test_a_models_parameters_take_one_launch_and_are_checked_once(accumulate, monkeypatch):
    shapes = [(index % 7 + 1, 3)[: 1 + index % 2] for index in range(148)]
    totals, xs, biases, ys = (filled(value, shapes) for value in range(4))
    assert len(accumulate.tiling(totals, xs, biases).launches) == 1
    accumulate(totals, xs, biases, out=(None, ys))
    monkeypatch.setattr(accumulate, "_prepare", None)
    accumulate(totals, filled(5, shapes), biases, out=(None, ys))
    assert (values(totals), values(ys)) == ({10}, {10})


@pytest.mark.parametrize(
    ("overlap", "says"),
    [
        (lambda t, x, y: t.__setitem__(99, t[3]), r"totals\[99\] must not overlap totals\[3\]"),
        (lambda t, x, y: x.__setitem__(70, t[71]), r"xs\[70\] must not overlap totals\[71\]"),
        (lambda t, x, y: y.__setitem__(5, x[6]), r"ys\[5\] must not overlap xs\[6\]"),
        (lambda t, x, y: t[8].setflags(write=False), r"totals\[8\] is written, so it must be"),
    ],
)
def test_a_known_kind_of_call_does_not_hide_an_overlap(accumulate, overlap, says):
    totals, xs, ys = (filled(1, [(4,)] * 100) for _ in range(3))
    accumulate(totals, xs, out=(None, ys))
    overlap(totals, xs, ys)
    with pytest.raises(ArgumentError, match=says):
        accumulate(totals, xs, out=(None, ys))
    assert values(totals) == {2}


def test_members_may_share_what_is_only_read_or_lie_side_by_side(accumulate, backend):
    totals, xs = list(np.ones((3, 5), "f4")), filled(2, [(5,)] * 3)
    accumulate(totals, xs, filled(1, [(5,)]) * 3, out=(None, xs))
    assert (values(totals), values(xs)) == ({4}, {4})


@pytest.mark.parametrize(
    ("xs", "out", "error", "says"),
    [
        (np.ones((2, 4), "f4"), None, ArgumentError, "xs must be a list or tuple of tensors"),
        ([], None, ArgumentError, "xs must hold from 1 to 4,096 tensors: it has 0"),
        ([None] * 5000, None, ArgumentError, "it has 5,000"),
        ([np.ones(4, "f4"), None], None, DTypeError, r"xs\[1\] must be a NumPy array"),
        ([1, 2], None, DTypeError, r"xs\[0\] must be a NumPy array"),
        ([TensorDesc((4,), "f4")] * 2, None, ArgumentError, r"xs\[0\] must have data"),
        ([np.ones(4, "f4"), np.ones(4)], None, DTypeError, r"xs\[1\] is float64"),
        ([np.ones(4, "f4"), np.ones(4, "f2")], None, DTypeError, "xs must have one dtype"),
        ([np.ones(4, "f2")] * 2, None, DTypeError, "xs must have the dtype of totals"),
        (filled(1, [4]), None, ShapeError, "xs has 1, totals has 2"),
        (filled(1, [4, 5]), None, ShapeError, r"xs\[1\] must have the shape of totals\[1\]"),
        (filled(1, [4, 4]), (None, filled(1, [4])), ArgumentError, "ys must be a list of 2"),
        (filled(1, [4, 4]), (None, filled(1, [4, 3])), ShapeError, r"out's ys\[1\] must have"),
        (filled(1, [4, 4]), (filled(1, [4, 4]), None), ArgumentError, r"totals\[0\] is updated"),
    ],
)
def test_a_bad_list_is_refused(accumulate, xs, out, error, says):
    totals = filled(1, [4, 4])
    with pytest.raises(error, match=rf"^\[Accumulate\] .*{says}"):
        accumulate(totals, xs, out=out)
    assert values(totals) == {1}


def test_inference_and_tiling_need_no_data(accumulate):
    assert accumulate.infer_shape([(-1, 2), (-2,)], [(3, -1), ()]) == (((3, 2), ()),) * 2
    assert accumulate.infer_dtype("float32", filled(1)) == (np.float32, np.float32)
    described = [TensorDesc(shape, "f4") for shape in SHAPES]
    plan = accumulate.tiling(described, described)
    assert (plan.outputs["ys"], plan.inputs["biases"]) == (tuple(described), None)
    assert values(accumulate.launch(plan, (filled(1), filled(3)), (None, None))[1]) == {6}


def test_a_plan_with_lists_can_be_a_part(accumulate):
    class Twice(type(accumulate)):
        def tiling(self, *lists, platform, doubled):
            part = accumulate.tiling(*lists, platform=platform, doubled=doubled)
            return ascops.Plan.chain("twice", part, part)

    with ascops.using("checked"):
        assert list(map(values, Twice()(filled(1), filled(2)))) == [{5}, {4}]


def test_each_member_is_its_own_array_under_the_checker(accumulate):
    totals, xs = (list(np.ones((2, 8), "f4")) for _ in range(2))
    with ascops.using("checked"), pytest.raises(ascops.KernelError, match=r"outside totals\[0\]"):
        accumulate(totals, xs, overrun=1)


def test_mutants_are_tried_on_lists(accumulate):
    hunt = Hunt(strict=True)
    hunt.run(first_cases(lambda draws: _of_operator(accumulate, draws), 2), lambda _: True)
    assert Fate.FINDING in hunt.fates.values()


def test_the_commands(accumulate, tmp_path, monkeypatch, capsys):
    for command in (run, show):
        monkeypatch.setattr(command, "get", lambda _: accumulate)
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.ones(3, "f4"))
    np.save("b.npy", np.full((2, 2), 5, "f4"))
    assert main(["run", "Accumulate", "a.npy,b.npy", "xs=a.npy,b.npy"]) == 0
    with np.load("Accumulate.npz") as saved:
        assert (len(saved), values([saved["totals[1]"]]), values([saved["ys[0]"]])) == (
            4,
            {10},
            {2},
        )
    assert "xs: a list of 2, float32 [(3,), (2, 2)]" in capsys.readouterr().out
    assert main(["run", "Accumulate", "a.npy,float32[4,1]", "xs=float32[3],float32[4, 1]"]) == 0
    assert "xs: a list of 2, float32 [(3,), (4, 1)]" in capsys.readouterr().out
    assert main(["run", "Accumulate", "doubled=false", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["largest_difference"] == {"totals[0]": 0, "totals[1]": 0}
    assert main(["show", "Accumulate"]) == 0
    assert "a list; optional; may be xs" in capsys.readouterr().out


def test_kernel_run_takes_lists():
    kernel, tiling = Kernel(SOURCE, "accumulate", auto_sync=False), struct.pack("2i", 64, 0)
    totals, ys = filled(1), filled(0)
    kernel.run(totals, tuple(filled(2)), None, ys, tiling, blocks=3, outputs=[ys])
    assert (values(totals), values(ys)) == ({3}, {4})
    with pytest.raises(ascops.KernelError, match=r"4 bytes of argument 4\[5\]"):
        kernel.run(totals, filled(2), None, more := filled(0, [*SHAPES, 1]), tiling, outputs=more)
    with pytest.raises(ascops.KernelError, match=r"index < GetSize\(\)"):
        kernel.run(totals, filled(2)[:2], None, None, tiling)
    with pytest.raises(ArgumentError, match=r"arguments 1\[0\] and 2\[0\] must be the same bytes"):
        kernel.run(totals, [totals[0][1:]], None, None, tiling)
    with pytest.raises(
        ArgumentError, match=r"argument 2 is a pointer, so .* a list of one or more"
    ):
        kernel.run(totals, [], None, None, tiling)


def test_the_tables_layout(tmp_path):
    (tmp_path / "run.cpp").write_text(
        """#include "kernel_operator_list_tensor_intf.h"
        void run(uint64_t* table, uint64_t* words, uint32_t count) {
          AscendC::ListTensorDesc list(table, 72, count);
          for (int i = 0; i < 7; ++i) words[i] = table[i];
          words[7] = *reinterpret_cast<float*>(table[8]);
          uint64_t shapeless[] = {24, uint64_t{2} << 32, 0xffffffff, table[7], table[8]};
          list.Init(shapeless);
          words[8] = list.GetSize() * *list.GetDataPtr<float>(1);
        }"""
    )
    kernel, words = Kernel(tmp_path / "run.cpp"), np.zeros(9, np.uint64)
    kernel.run(filled(9, [(4, 3), (5,)]), words, 2)
    assert words.tolist() == [56, 2, 4, 3, 1 << 32 | 2, 1, 5, 9, 18]
    with pytest.raises(ascops.KernelError, match=r"count == GetSize\(\)"):
        kernel.run(filled(9, [(4, 3), (5,)]), words, 3)
