"""The mutation run, on a small operator with one needless barrier."""

import pytest

import ascops
from ascops_devkit._mutation import _harmless
from ascops_devkit._mutation.__main__ import main

KERNEL = """
#include "ascops/kernel.h"
using namespace ascops;
struct Tiling { int32_t size; };
__global__ __vector__ void same(GM_ADDR x, GM_ADDR y, Tiling t) {
  AscendC::TPipe pipe;
  const auto tile = Scratch<float>(pipe, 8);
  for (int32_t at = 0, count; at < t.size; at += count) {
    count = Lesser(8, t.size - at);
    CopyIn(tile, Global<float>(x)[at], count);
    Order<HardEvent::MTE2_MTE3>();
    AscendC::PipeBarrier<PIPE_V>();
    CopyOut(Global<float>(y)[at], tile, count);
    Order<HardEvent::MTE3_MTE2>();
  }
  if (t.size < 0) AscendC::PipeBarrier<PIPE_ALL>();
}
"""


@pytest.fixture
def package(load_same, tmp_path, monkeypatch):
    operator = load_same(KERNEL)
    monkeypatch.setattr(ascops, "get", lambda name: operator)
    return tmp_path / "same"


def test_only_needless_code_survives_and_a_reason_excuses_it(package, capsys):
    assert main(["Same", "--cases", "4"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].endswith("kernel.cpp:12: survived 40 cases")
    assert lines[2].endswith("kernel.cpp:16: not reached by any case")
    assert lines[4:8] == [
        "14 mutants",
        "    10 caught by the checker",
        "     1 caught by a wrong result",  # A short CopyIn, whose filler is defined.
        "     1 caught by never ending",
    ]

    reasons = [line.replace('""', '"It orders nothing."') for line in (lines[1], lines[3])]
    (package / _harmless.LIST).write_text("\n".join(['["kernel.cpp"]', *reasons]))
    _harmless._read.cache_clear()
    assert main(["Same", "--cases", "4"]) == 0
    assert "2 harmless" in capsys.readouterr().out

    reasons.append('"drop Order<MTE3_MTE2> before: }" = "This is wrong."')
    (package / _harmless.LIST).write_text("\n".join(['["kernel.cpp"]', *reasons]))
    _harmless._read.cache_clear()
    assert main(["Same", "--cases", "4"]) == 1
    assert "kernel.cpp:14: listed as harmless, but caught" in capsys.readouterr().out
