import dataclasses

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel
from ascops_devkit.trace import Costs, _timeline, trace

# At the default costs, in us: a tile's copy on a core that is alone, its Muls, and an issue.
COPY, MULS, ISSUE = 0.1 + 4096 / 100e3, 0.010 + 0.016, 0.005
CALIBRATIONS = [Costs(), Costs(repeat_ns=10), Costs(copy_ns=1000), Costs(gm_bytes_per_ns=10)]


def test_one_tile_is_its_steps_in_a_row(stream):
    (launch,) = stream().launches
    assert launch.estimated_us == pytest.approx(ISSUE + COPY + MULS + COPY)
    assert (launch.bytes_read, launch.bytes_written, launch.ub_bytes) == (4096, 4096, 4 * 4096)
    assert (launch.cores, launch.cores_available, launch.overlap) == (1, 64, 0)
    assert launch.busy["V"] == pytest.approx(MULS / launch.estimated_us)


def test_a_second_buffer_hides_the_copies(stream):
    single, double = (stream(tiles=20, passes=8, buffers=n) for n in (1, 2))
    assert single.estimated_us == pytest.approx(ISSUE + 20 * (COPY + 8 * MULS) + COPY)
    assert double.estimated_us == pytest.approx(ISSUE + COPY + 20 * 8 * MULS + COPY)
    assert double.launches[0].bounding_pipe == "V"
    for costs in CALIBRATIONS:
        assert single.under(costs).launches[0].overlap == 0
        assert double.under(costs).launches[0].overlap > 0.85


def test_reading_a_result_holds_back_the_next_copy(stream):
    timeline = stream(tiles=20, passes=8, mode="read_scalar")
    assert timeline.estimated_us > 20 * (COPY + 8 * MULS)


@pytest.mark.parametrize(("platform", "bandwidth"), [("ascend950", 1600), ("ascend910b", 1800)])
def test_cores_share_the_bandwidth(stream, platform, bandwidth):
    free = {"issue_ns": 1e-3, "copy_ns": 1e-3}
    timeline = stream(blocks=40, platform=platform).under(Costs(**free))
    assert timeline.estimated_us == pytest.approx(2 * 40 * 4096 / bandwidth / 1e3 + MULS, 1e-3)
    long = stream(tiles=30, blocks=40, platform=platform).under(Costs(**free))
    assert 0.95 < long.launches[0].bandwidth_used <= 1


def test_uneven_work_shows_in_the_balance(stream):
    assert stream(tiles=2, blocks=4).launches[0].balance == pytest.approx(1)
    assert stream(tiles=2, extra=40, blocks=4).launches[0].balance < 0.35
    assert stream(tiles=0, extra=2, blocks=4).launches[0].cores == 1


def test_a_barrier_does_not_hide_uneven_work(stream):
    plain, met = (stream(tiles=2, extra=40, blocks=4, mode=mode) for mode in ("plain", "meet"))
    assert met.estimated_us == pytest.approx(plain.estimated_us)
    assert met.launches[0].balance == pytest.approx(plain.launches[0].balance)


def test_blocks_take_turns_on_too_few_cores(stream):
    two_cores = dataclasses.replace(ascops.platform("ascend950"), cores=2)
    timeline = stream(blocks=5, platform=two_cores)
    assert timeline.estimated_us == pytest.approx(3 * stream().estimated_us)
    assert timeline.launches[0].cores == 2


def test_threads_are_work_on_the_vector_pipe(stream):
    (launch,) = stream(mode="threads").launches
    assert (launch.bytes_read, launch.bytes_written, launch.bounding_pipe) == (4096, 4096, "V")
    assert launch.estimated_us == pytest.approx(ISSUE + 0.010 + 2048 / 32 * 0.004)
    assert launch.overlap is None


def test_a_function_on_registers_costs_its_instructions(stream):
    function = 0.010 + 0.001 * (1 + 16 * 3)
    assert stream(mode="registers").estimated_us == pytest.approx(ISSUE + COPY + function + COPY)


def test_tensors_at_addresses_count_the_ub_that_they_reach(tmp_path):
    (tmp_path / "run.cpp").write_text("""#include "kernel_operator.h"
    using namespace AscendC;
    void run() { Duplicate(LocalTensor<float>(TPosition::VECCALC, 1024, 64), 1.0f, 64); }""")
    assert trace(Kernel(tmp_path / "run.cpp")).launches[0].ub_bytes == 1024 + 256


def test_a_function_gives_each_of_its_launches(kernel):
    x = np.ones(2048, np.float32)

    def twice():
        for tiles in (1, 2):
            kernel.run(x, np.empty_like(x), tiles, 0, 1, 2, 0)

    timeline = trace(twice)
    twice()
    assert [launch.bytes_read for launch in timeline.launches] == [4096, 8192]
    assert timeline.estimated_us == sum(launch.estimated_us for launch in timeline.launches)


def test_a_fault_gives_no_timeline(kernel):
    x = np.ones(1024, np.float32)
    with pytest.raises(ascops.KernelError, match="out-of-buffer"):
        trace(kernel, x, x.copy(), 2, 0, 1, 2, 0)


def test_too_long_a_run_is_refused_and_writes_nothing(kernel, monkeypatch):
    monkeypatch.setattr(_timeline, "MOST_CALLS", 20)
    x, y = np.ones(10240, np.float32), np.zeros(10240, np.float32)
    with pytest.raises(ascops.ArgumentError, match="at most 20 calls"):
        trace(kernel, x, y, 10, 0, 1, 2, 0)
    assert not y.any()
    kernel.run(x, y, 10, 0, 1, 2, 0)
    assert y.all()


def test_bad_arguments(stream):
    with pytest.raises(ascops.ArgumentError, match=r"work must be a Kernel.*'RmsNorm'"):
        trace("RmsNorm")
    with pytest.raises(ascops.ArgumentError, match=r"platform must be a chip.*host"):
        stream(platform="host")
    with pytest.raises(ascops.ArgumentError, match="costs must be a Costs: it is 3"):
        stream().under(3)
    for value in (0, -1, float("nan"), "1", None):
        with pytest.raises(ascops.ArgumentError, match="copy_ns must be a number"):
            Costs(copy_ns=value)
