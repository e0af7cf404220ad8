"""Cube cores and mixed kernels: each fault is flagged at its lines, and its twin is clean."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel, Workspace
from ascops_devkit._mutation._libraries import library, loader
from ascops_devkit.checker._code import Code
from ascops_devkit.checker._plans import has_findings
from ascops_devkit.checker._program import preprocess
from ascops_devkit.checker._tasks import Task, narrowed, tasks_of
from ascops_devkit.trace import Costs, trace

SOURCE = Path(__file__).with_name("kernels").resolve() / "mixed.cpp"
TEXT = SOURCE.read_text()
FOUND = re.finditer(
    r"^void (\w+)\(Rig& r\) \{(?:[^\n]*\}$|.*?^\}$)", TEXT, re.MULTILINE | re.DOTALL
)
CASES = {each[1]: each.span() for each in FOUND}
KERNEL = Kernel(SOURCE, "run", defines={"CASES": ",".join(CASES)})
ONE_TO_TWO, ONE_TO_ONE, CUBE, CUBE_WITH_FLAGS, VECTOR = range(5)
CHIPS = A, B = "ascend910b", "ascend950"


@dataclass
class Fault:
    kind: str
    says: str
    task: int = ONE_TO_TWO
    blocks: int = 1
    chips: tuple = CHIPS
    is_warning: bool = False
    y: tuple = ()
    """What the twin's output starts with."""


FAULTS = {
    "results_taken_past_their_queue": Fault(
        "missing-sync", "HardEvent::M_FIX>", CUBE, y=[16] * 512
    ),
    "load_before_its_copy": Fault("missing-sync", "HardEvent::MTE2_MTE1>", CUBE),
    "scalar_read_after_fixpipe": Fault("missing-sync", "HardEvent::FIX_S>", CUBE, y=[16]),
    "two_cube_cores_share_a_tile": Fault(
        "core-race", "cube core 1 writes bytes that cube core 0", CUBE, 2, y=[16] * 512
    ),
    "l1_never_written": Fault("undefined-value", "L1 that was never written", CUBE),
    "more_l0a_than_there_is": Fault("cube-exhausted", "need 65600 bytes of L0A", CUBE),
    "more_l0c_than_the_910b_has": Fault("cube-exhausted", "has 131072", CUBE, chips=[A]),
    "buffer_that_misaligns_the_next": Fault("misaligned", "256 past", CUBE),
    "address_past_the_bias_table": Fault("cube-exhausted", "1088 bytes of bias", CUBE, chips=[A]),
    "copy_past_its_l1_buffer": Fault("out-of-tensor", "a buffer of 256 bytes of L1", CUBE),
    "scalar_read_of_l1": Fault("unsupported", "reads L1 through a pointer", CUBE, y=[1]),
    "id_that_the_pipe_has_set": Fault("event", "a TPipe on a cube core sets ids 0 to 2", CUBE),
    "event_between_the_kinds": Fault("parameter", "use CrossCoreSetFlag"),
    "vector_call_on_a_cube_core": Fault(
        "core-kind", "Duplicate does nothing", CUBE, is_warning=True
    ),
    "cube_call_on_a_vector_core": Fault("core-kind", "entry __cube__", VECTOR, is_warning=True),
    "results_read_with_no_flag": Fault(
        "core-race", "CrossCoreSetFlag in mode 2", blocks=2, y=[17] * 512
    ),
    "flag_on_the_wrong_pipe": Fault("core-race", "(cube core 0, pipe FIX)", ONE_TO_ONE),
    "wait_holds_back_another_pipe": Fault("core-race", "on its pipe or on PIPE_S", chips=[B]),
    "tile_reused_with_no_answer": Fault("core-race", "cube core 0 writes bytes that vector core"),
    "results_sent_to_ub_with_no_flag": Fault("core-race", "of a TBuf", chips=[B], y=[16] * 256),
    "l1_filled_from_ub_with_no_flag": Fault("core-race", "pipe MTE1", chips=[B], y=[64] * 256),
    "barrier_without_the_cube_cores": Fault("core-race", "SyncAll<false>", blocks=2, y=[17] * 512),
    "cube_cores_leave_the_barrier_out": Fault(
        "hang", "that cube core 0 never reaches", blocks=2, y=[17] * 512
    ),
    "barrier_for_cube_cores_that_are_not_there": Fault("hang", "SyncAll<true>", VECTOR, 2),
    "each_waits_for_the_other": Fault(
        "hang", "flag 1, and cube core 0 does not set it: it waits for cross-core flag 2"
    ),
    "pipes_that_wait_for_each_other": Fault("unsupported", "a chip hangs there too", chips=[B]),
    "wait_for_another_id": Fault("hang", "it has ended, and its last set was of id 5"),
    "one_wait_too_many": Fault("hang", "flag 5 after its 2 earlier sets", ONE_TO_ONE),
    "idle_vector_core_sets_nothing": Fault("hang", "vector core 1 does not set it: it has ended"),
    "barrier_on_one_side_and_a_flag_on_the_other": Fault("hang", "it waits for cross-core flag 5"),
    "second_vector_core_under_the_firsts_id": Fault(
        "hang", "vector core 1 waits for cross-core flag 2 of mode 4", chips=[B]
    ),
    "cube_core_left_out_of_mode_0": Fault("hang", "cube core 2 does not set", CUBE_WITH_FLAGS, 3),
    "mode_0_with_more_blocks_than_cores": Fault("hang", "at most 24 blocks", blocks=25, chips=[A]),
    "flag_in_a_cube_only_task": Fault("hang", "declare KERNEL_TYPE_MIX_AIC_1_0", CUBE, 2),
    "halves_exchanged_with_no_flag": Fault("core-race", "in mode 1", y=[2] * 128 + [1] * 128),
    "set_never_waited_for": Fault("event", "vector core 1 waits for 0 of the 1 sets"),
    "set_by_one_vector_core_alone": Fault("event", "more often than vector core 0"),
    "sets_run_ahead_of_the_counter": Fault("event", "holds at most 15"),
    "id_in_two_modes_at_once": Fault("event", "is set in mode 1 while vector core 0 may not"),
    "id_of_the_barrier": Fault("event", "flag 11, and so may SyncAll", is_warning=True),
    "id_past_15": Fault("event", "17 stands for 1", is_warning=True),
    "set_on_the_scalar_pipe": Fault("parameter", "cannot be on PIPE_S"),
    "set_on_a_pipe_of_the_other_kind": Fault("parameter", "PIPE_V on a cube core"),
    "mode_2_with_no_cube_core": Fault("core-kind", "these have 0 and 1", VECTOR, 2),
    "mode_4_on_the_910b": Fault("unsupported", "no cross-core flags of mode 4", chips=[A]),
}
ALL = [(name, chip) for name, fault in FAULTS.items() for chip in fault.chips]


def run(name, chip, *, mended, task=None, blocks=None, call=Kernel.run):
    fault, y = FAULTS.get(name), np.zeros(512, np.float32)
    result = call(
        KERNEL,
        *(np.ones(256, np.float16).tobytes(), y, Workspace(y.nbytes)),
        *(list(CASES).index(name), mended),
        blocks=blocks or fault.blocks,
        tiling_key=fault.task if task is None else task,
        platform=chip,
        strict=True,
    )
    return result or y


def marked_lines(name):
    """Those of `other` and of `here`."""
    marks = re.compile(r"// (other|here)( here)?$", re.MULTILINE).finditer(TEXT, *CASES[name])
    return {TEXT.count("\n", 0, mark.start()) + 1 for mark in marks}


def test_every_case_has_its_fault():
    assert [*FAULTS, "numbers"] == list(CASES)


@pytest.mark.parametrize(("name", "chip"), ALL)
def test_fault_is_found_at_its_lines(name, chip):
    fault = FAULTS[name]
    with pytest.raises(ascops.KernelError) as caught:
        run(name, chip, mended=False)
    findings = caught.value.findings
    assert {(f.kind, f.is_warning) for f in findings} == {(fault.kind, fault.is_warning)}, (
        caught.value
    )
    assert fault.says in str(caught.value)
    named = [
        {
            line.number
            for access in each.accesses
            for line in access.lines
            if line.file == str(SOURCE)
        }
        for each in findings
    ]
    assert marked_lines(name)
    assert any(marked_lines(name) <= lines for lines in named), caught.value


@pytest.mark.parametrize(("name", "chip"), ALL)
def test_mended_twin_is_clean(name, chip):
    expected = list(FAULTS[name].y)
    assert run(name, chip, mended=True)[: len(expected)].tolist() == expected


@pytest.mark.parametrize(
    ("name", "chip"),
    [
        ("wait_holds_back_another_pipe", A),
        ("more_l0c_than_the_910b_has", B),
        ("address_past_the_bias_table", B),
    ],
)
def test_one_chips_fault_is_not_the_others(name, chip):
    run(name, chip, mended=False)


@pytest.mark.parametrize(
    ("task", "cubes", "vectors"),
    [(ONE_TO_TWO, 1, 2), (ONE_TO_ONE, 1, 1), (CUBE, 1, 0), (VECTOR, 0, 1)],
)
def test_each_core_knows_its_place_even_when_blocks_take_turns(task, cubes, vectors):
    small = replace(ascops.platform(B), cores=4, cube_cores=2)
    expected = np.zeros((32, 16))
    for block in range(5):
        expected[16 + block, :6] = np.array([block, 0, 1, 5, block, 1]) * cubes
        for sub in range(vectors):
            expected[block * vectors + sub, :6] = block * vectors + sub, sub, vectors, 5, block, 2
    y = run("numbers", small, mended=True, task=task, blocks=5)
    np.testing.assert_array_equal(y.reshape(32, 16), expected)


def test_a_launch_that_the_platform_cannot_make_is_refused():
    with pytest.raises(ascops.ArgumentError, match=r"needs 1 cube and 2 vector cores: .* 0 and 64"):
        run("id_past_15", replace(ascops.platform(B), cube_cores=0), mended=True)
    with pytest.raises(ascops.ArgumentError, match="at most 21,845 blocks: it is given 21,846"):
        run("id_past_15", B, mended=True, blocks=21_846)


@pytest.mark.parametrize(
    ("code", "mixes"),
    [
        (
            """#define TWO 2
            __global__ __cube__ void a() { AscendC::Mmad(); }
            template <int> __global__ __mix__(1, TWO) void b() {}
            __global__ void c() {}
            __global__ void d() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }""",
            {"a": (1, 0), "b<1>": (1, 2), "c": (0, 1), "d": (1, 1)},
        ),
        ("void a() { AscendC::Mmad(); }", {"a": (1, 0)}),
        ("void a() { AscendC::Mmad(); TQue<TPosition::VECIN, 1> q; }", {"a": (1, 2)}),
        (
            """#define ASCOPS_TASK_TYPE ascops::ChosenTask<KERNEL_TYPE_MIX_AIC_1_2>
            void a() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }""",
            {"a": (1, 2)},
        ),
    ],
)
def test_an_entrys_cores_come_from_its_own_words(tmp_path, code, mixes):
    (tmp_path / "k.cpp").write_text(code)
    text = preprocess(ascops.Program(tmp_path / "k.cpp", "a"), [], 3510)
    assert [each[None].mix for each in tasks_of(Code(text), list(mixes))] == list(mixes.values())


def test_a_projects_key_leaves_one_type_of_task():
    tasks = {None: Task((1, 2)), 7: Task((1, 0))}
    chosen = {
        "TILING_KEY_VAR": "7UL",
        "ASCOPS_TASK_TYPE": "ascops::ChosenTask<KERNEL_TYPE_MIX_AIC_1_1>",
    }
    assert narrowed(tasks, chosen) == {None: Task((1, 1))}
    assert narrowed(tasks, {"TILING_KEY_VAR": "7UL"}) == {None: Task((1, 0))}
    assert narrowed(tasks, {"TILING_KEY_VAR": "8UL"}) == {None: Task((1, 2))}


def test_a_plan_declares_its_cube_cores_and_their_bytes(load_same):
    same = load_same("""
        #include "ascops/kernel.h"
        struct Tiling { int32_t size; };
        __global__ __cube__ void same(GM_ADDR x, GM_ADDR y, Tiling t) {
          AscendC::TPipe pipe;
          AscendC::TBuf<AscendC::TPosition::B2> buffer;
          pipe.InitBuffer(buffer, 513);
          for (int i = 0; i < t.size; ++i) ((float*)y)[i] = ((float*)x)[i];
        }""")
    x, y = np.arange(9, dtype=np.float32), np.empty(9, np.float32)
    with ascops.using("checked") as target:
        plan = same.tiling(x)

        def launch(**fields):
            changed = replace(plan, launches=(replace(plan.launches[0], **fields),))
            target.backend.prepare(same, changed)((x, y))

        with pytest.raises(ascops.PluginError, match=r"has \(1, 0\), and its launch \(0, 1\)"):
            launch()
        with pytest.raises(
            ascops.KernelError, match="544 bytes of L0B, and the launch declared 513"
        ):
            launch(mix=(1, 0), cube_bytes=ascops.CubeBytes(l0b=513))
        launch(mix=(1, 0), cube_bytes=ascops.CubeBytes(l0b=544))
    np.testing.assert_array_equal(y, x)


def test_every_mutant_of_a_mixed_kernel_is_caught(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path / "cache"))
    (source := tmp_path / "k.cpp").write_text("""
        #include "kernel_operator.h"
        using namespace AscendC;
        __global__ __mix__(1, 1) void k(GM_ADDR y) {
          GlobalTensor<float> out;
          out.SetGlobalBuffer((float*)y);
          if ASCEND_IS_AIV { CrossCoreWaitFlag(0); return; }
          TPipe pipe;
          TBuf<TPosition::CO1> sums;
          pipe.InitBuffer(sums, 1024);
          const LocalTensor<half> l1(TPosition::A1, 0, 256), a(TPosition::A2, 0, 256);
          const LocalTensor<half> b(TPosition::B2, 0, 256);
          Fill(l1, InitConstValueParams<half>(1, 16, 0, half(1)));
          PipeBarrier<PIPE_ALL>();
          LoadData(a, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
          LoadData(b, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
          SetFlag<HardEvent::MTE1_M>(0);
          WaitFlag<HardEvent::MTE1_M>(0);
          Mmad(sums.Get<float>(), a, b, MmadParams(16, 16, 16, 0, false, true));
          PipeBarrier<PIPE_M>();
          Mmad(sums.Get<float>(), a, b, MmadParams(16, 16, 16, 0, false, false));
          PipeBarrier<PIPE_ALL>();
          Fixpipe(out, sums.Get<float>(), FixpipeParamsV220(16, 16, 16, 16, false));
          CrossCoreSetFlag<2, PIPE_FIX>(0);
        }""")
    launch = ascops.Launch(ascops.Program(source, "k"), ("y",), None, 1, mix=(1, 1))
    y, outputs = np.empty(256, np.float32), {"y": ascops.TensorDesc((256,), "float32")}
    plan = ascops.Plan("", (launch,), platform=ascops.platform(A), outputs=outputs)
    assert not has_findings(plan, [y], loader(None), strict=True)
    assert set(y) == {32}
    mutants = library(launch.program, 2201).reached()
    assert {"drop PipeBarrier<PIPE_M>", "drop CrossCoreWaitFlag", "shrink the buffer"} < {
        m.change for m in mutants
    }
    assert len(mutants) == 8
    assert all(has_findings(plan, [y], loader(each), strict=True) for each in mutants)


def test_the_timeline_has_both_kinds_of_core_and_their_flags(tmp_path):
    timeline = run("results_read_with_no_flag", A, mended=True, call=trace)
    (summary,) = timeline.launches
    assert (summary.cores, summary.cores_available) == (6, 72)
    assert (summary.bytes_read, summary.bytes_written) == (2 * 512 + 2048, 2 * 2048)
    assert summary.cube_bytes["L0C"] == (1024, 128 << 10)
    assert all(summary.busy[f"cube {pipe}"] for pipe in ("MTE2", "MTE1", "M", "FIX"))
    slower = timeline.under(Costs(signal_ns=1100))
    assert slower.estimated_us == pytest.approx(timeline.estimated_us + 1)
    assert timeline.under(Costs(cycle_ns=100)).estimated_us > timeline.estimated_us

    events, picture = (path.read_text() for path in timeline.save(tmp_path / "mixed"))
    events = json.loads(events)["traceEvents"]
    names = {e["args"]["name"]: e["pid"] for e in events if e["name"] == "process_name"}
    cube, vector = (names[f"{each} (estimated times)"] for each in ("cube core 1", "vector core 3"))
    (store,) = (e for e in events if e["pid"] == cube and e["name"] == "Fixpipe")
    copy = next(e for e in events if e["pid"] == vector and e["name"] == "DataCopy")
    assert copy["ts"] >= store["ts"] + store["dur"] + 0.1
    assert "Fixpipe(r.workspace" in store["args"]["line"]
    assert all(f">{words}" in picture for words in ("Cube core", "Vector core", "M cube", "L0C"))
