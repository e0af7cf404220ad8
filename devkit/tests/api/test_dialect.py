import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel


def test_tuples_and_small_calls(arena):
    _, x, _ = arena.fill("f4")
    span = arena.Span("count", 5)
    arena.check(arena.run("tuples", "f4", span), "f4", slice(3), [8, 2.5, x[0]])
    arena.check(arena.run("place", "f4", arena.Span("count", 16)), "f4", slice(16), x[8:24])
    with pytest.raises(ascops.KernelError, match="uses 68 bytes of a tensor that has 64"):
        arena.run("place", "f4", arena.Span("count", 17))
    arena.check(arena.run("engines", "f4", span), "f4", slice(8), 3)


def test_halves_through_volatile(arena):
    _, x, _ = arena.fill("f2")
    after = arena.run("volatiles", "f2", arena.Span("count", 0))
    arena.check(after, "f2", slice(3), x[:3] * [1, 1, 2])


def test_a_config_that_is_a_templates_own_static(arena):
    _, x, y = arena.fill("f4")
    x[0], y[0] = 1e-38, 4
    arena.check(arena.run("own_config", "f4", arena.Span("count", 9)), "f4", slice(9), (x / y)[:9])


@pytest.mark.parametrize(("ieee", "most"), [(0, 65504), (1, np.inf)])
def test_mask_and_overflow_utilities(arena, ieee, most):
    _, x, _ = arena.fill("f2")
    x[:2] = 9, -9
    after = arena.run("utilities", "f2", arena.Span("count", 70), mode=ieee)
    arena.check(after, "f2", slice(70), np.clip(x[:70].astype("f4") * 30000, -most, most))


def test_a_tbuf_takes_a_queues_calls_and_orders_nothing(arena):
    _, x, _ = arena.fill("f4")
    span = arena.Span("count", 0)
    arena.check(arena.run("tbuf", "f4", span), "f4", slice(64), 2 * x[:64])
    with pytest.warns(ascops.KernelWarning, match="a TBuf is no queue"):
        arena.check(arena.run("tbuf", "f4", span, mode=1), "f4", slice(64), 2 * x[:64])
    with pytest.raises(ascops.KernelError, match="HardEvent::V_MTE3"):
        arena.run("tbuf", "f4", span, mode=2)


def test_a_cores_variables_and_a_projects_own_header(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "kernel_utils.h").write_text("constexpr int kOwn = 100;")
    (tmp_path / "run.cpp").write_text("""
        #include "kernel_operator_intf.h"
        #include "kernel_utils.h"
        __schedmode__(1) __global__ void run(int64_t* y) {
          y[8 * block_idx] = kOwn * block_num + block_idx;
        }""")
    y = np.zeros((3, 8), np.int64)
    Kernel(tmp_path / "run.cpp", include_dirs=[tmp_path / "include"]).run(y, blocks=3)
    assert y[:, 0].tolist() == [300, 301, 302]


@pytest.mark.parametrize("header", ["kernel_operater.h", "basic_api/kernel_vec.h", "lib/mine.h"])
def test_a_misspelt_header_stays_an_error(tmp_path, header):
    (tmp_path / "run.cpp").write_text(f'#include "{header}"\nvoid run() {{}}')
    with pytest.raises(ascops.KernelError, match=header) as caught:
        Kernel(tmp_path / "run.cpp").run()
    assert "lacks" not in str(caught.value)
