"""Masks, bits and offsets: each instruction set of cpu gives what the checker's model gives."""

import ctypes
import platform
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascops_devkit._sdk import SDK

SOURCE = Path(__file__).parent / "kernels" / "cpu_masks.cpp"
FLAGS = re.findall(r"'(-[fm][\w=-]+)'", (SDK / "meson.build").read_text())
FLOATS = ["f4", "f2"]
EDGES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 255.5]
EDGES += [2**23 - 0.5, 2**23 + 1, 2**31, -(2**31), 2**31 - 128, 1e30, -1e30]


def isa_flags(isa):
    """None if this CPU cannot run it."""
    if isa == "neon":
        return [] if platform.machine() in ("aarch64", "arm64") else None
    if isa == "portable":
        return []
    cpu = Path("/proc/cpuinfo")
    if not (cpu.exists() and {"avx2": "avx2", "avx512": "avx512vl"}[isa] in cpu.read_text()):
        return None
    return [flag for flag in FLAGS if flag[1] == "m" and (isa == "avx512" or "512" not in flag)]


@pytest.fixture(scope="module")
def builds():
    """Filled by the first test. The first build keeps no state, as a package's by default."""
    return {}


@pytest.fixture
def agree(arena, builds, tmp_path):
    """Runs one call everywhere. Bytes must be equal, but a computed NaN may be any NaN."""
    if not builds:
        wanted = [(isa, True) for isa in ("portable", "avx2", "avx512", "neon")]
        for isa, state in [("portable", False), *wanted]:
            if (flags := isa_flags(isa)) is None:
                continue
            flags += [flag for flag in FLAGS if flag[1] == "f"]
            flags += [f"-DID_{name}={number}" for name, number in arena.numbers.items()]
            flags += [f"-DASCOPS_ISA_{isa.upper()}", *["-DASCOPS_VECTOR_STATE"] * state]
            flags += ["-std=c++17", "-w", "-Wno-narrowing", "-Wno-psabi", f"-I{SDK}/include"]
            library = tmp_path / f"{isa}{state}.so"
            subprocess.run(["c++", *flags, "-shared", "-fPIC", SOURCE, "-o", library], check=True)
            builds[isa, state] = ctypes.CDLL(library).launch

    def agree(name, dtype, span, *, chip="ascend950", needs_state=False, moves=False, **options):
        expected = arena.run(name, dtype, span, chip=chip, **options)
        assert (expected[0] != arena.memory[0]).any(), name
        for (isa, state), launch in builds.items():
            if not state and (needs_state or span.form not in ("count", "lanes", "bits")):
                continue
            got = arena.memory.copy()
            launch(ctypes.c_void_p(got.ctypes.data), arena.arguments(name, dtype, span, **options))
            if np.dtype(dtype).kind == "f" and not moves:
                both = np.isnan(got.view(dtype)) & np.isnan(expected.view(dtype))
                got.view(dtype)[both] = expected.view(dtype)[both]
            np.testing.assert_array_equal(got, expected, f"{name} on {isa}: {span}, {options}")

    return agree


def with_ties(arena, dtype):
    """Few values, whose sums are exact in any order."""
    stretches = arena.fill(dtype, (1, 2))
    for each in stretches:
        each[:] = arena.random.integers(-40, 40, each.size)
    return stretches


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_form_of_mask(arena, agree, spans, dtype):
    with_ties(arena, dtype)
    for span in spans:
        agree("Sub", dtype, span)
    for span in [arena.Span("count", 384), *spans[2:]]:
        agree("Compares", dtype, span, scalar=2, moves=True)
    for span in spans[:4]:
        agree("CreateVecIndex", dtype, span, scalar=-7.25)


@pytest.mark.parametrize("dtype", FLOATS)
def test_moves_keep_every_bit(arena, agree, spans, dtype):
    for span in spans:
        for mode in range(3):
            agree("Select", dtype, span, mode=mode, moves=True)
    for span in [*spans[:7], arena.Span("counter", 130, 2, (1, 20, 2, 3, 1, 8))]:
        agree("Copy", dtype, span, moves=True)


def test_comparisons(arena, agree):
    a, b = with_ties(arena, "f4")
    a[: len(EDGES)], b[: len(EDGES)], b[64:128:3] = EDGES, 0, a[64:128:3]
    for mode in range(6):
        agree("Compare", "f4", arena.Span("count", 192), mode=mode, moves=True)
    for name in "constant_count", "over_its_bits":
        agree(name, "f4", arena.Span("count", 601), moves=True)


@pytest.mark.parametrize("nans", [False, True])
@pytest.mark.parametrize("dtype", FLOATS)
def test_reductions(arena, agree, spans, dtype, nans):
    a, _ = with_ties(arena, dtype)
    if nans:
        a[[15, 70, 71, 300]] = np.nan
    for span in spans[:4]:
        for with_index in 0, 1:
            agree("ReduceMax", dtype, span, mode=with_index)
    for span in spans[2:]:
        for order in range(4):
            agree("WholeReduceMin", dtype, span, mode=order)
        agree("BlockReduceMax", dtype, span)
        agree("PairReduceSum", dtype, span)


@pytest.mark.parametrize("dtype", ["i2", "u4", "i8"])
def test_integers(arena, agree, dtype):
    _, a, b = arena.fill(dtype)
    b[:100] >>= 8 * b.itemsize - 5
    a[:2], b[:3] = np.iinfo(dtype).min, np.array([-1, 0, 0]).astype(dtype)
    span, width = arena.Span("count", 203), 8 * a.itemsize
    for places in 0, 1, width - 1, width:
        agree("ShiftLeft", dtype, span, mode=places)
        agree("ShiftRight", dtype, span, mode=places)
    agree("Div", dtype, span)
    agree("compare_and_select", dtype, span)
    a[:2] = 0
    agree("ReduceMin", dtype, span)


def test_integers_that_wrap_or_round(arena, agree):
    span = arena.Span("count", 203)
    for name in "Abs", "AddRelu", "SubRelu", "widening_sum":
        agree(name, "i2", span)
    for places in 0, 1, 5, 16:
        agree("rounded_shift", "i2", span, mode=places, chip="ascend910b")


@pytest.mark.parametrize(
    ("to", "source", "modes"),
    [
        *((to, "f4", range(1, 6)) for to in ("i4", "i8", "f4")),
        ("u1", "f2", range(1, 6)),
        ("f4", "i4", range(1, 6)),
        ("f2", "u1", [0]),
        ("i4", "i8", [0]),
        ("u2", "i4", [0]),
    ],
)
def test_casts(arena, agree, to, source, modes):
    _, a, _ = arena.fill(source)
    if a.dtype.kind == "f":
        a[: len(EDGES)] = EDGES
    else:
        a >>= arena.random.integers(0, 8 * a.itemsize, a.size).astype(source)
    for mode in modes:
        agree("Cast", to, arena.Span("count", 203), source=source, mode=mode)


def test_other_conversions(arena, agree, spans):
    agree("scaled", "f2", spans[1], needs_state=True)
    arena.fill("f2")
    agree("Truncate", "f2", spans[1])
    arena.fill("f4")
    for span in spans[2:]:
        agree("narrowing", "f2", span, mode=1)
        agree("narrowing", "f2", span, mode=6)


def test_the_control_register_steers_overflow(arena, agree, spans):
    arena.fill("f4", [1])[0][: len(EDGES)] = EDGES
    agree("saturating", "f2", spans[0], needs_state=True)
    agree("wrapping", "i4", spans[0], needs_state=True, chip="ascend910b")


def test_rearranging(arena, agree, spans):
    agree("Transpose", "f2", spans[0], moves=True)
    for name in "transposed_floats", "transposed_halves":
        for repeats, in_place in (1, 0), (3, 0), (3, 1):
            span = arena.Span("lanes", 0, repeats)
            agree(name, "f4", span, mode=in_place, moves=True)
    for pattern in range(8):
        for span in spans[1:3]:
            agree("GatherMask", "f4", span, mode=pattern, moves=True)
    offsets = arena.memory[3].view("u4")
    offsets[:2000] = 4 * arena.random.permutation(2000)
    for name, span in ("Gather", spans[4]), ("Scatter", spans[4]), ("Scatter", spans[1]):
        agree(name, "f4", span, moves=True)
    offsets[:24] = 32 * arena.random.integers(0, 256, 24)
    agree("Gatherb", "f4", spans[3], moves=True)


def test_scalars(arena, agree):
    arena.fill("f4")
    for name in "element", "duplicate_element", "scalar_maths":
        agree(name, "f4", arena.Span("count", 203))


def test_registers_last_from_call_to_call(arena, agree):
    with_ties(arena, "f4")
    span = arena.Span("count", 203)
    agree("compare_register", "f4", span, needs_state=True)
    agree("mask_left_by_calls", "f4", span, needs_state=True)
    agree("last_sum", "f4", span, needs_state=True, chip="ascend910b")


@pytest.mark.usefixtures("agree")
def test_a_config_keeps_the_subnormals_of_exp(arena, builds):
    a = arena.memory[1].view("f4")
    a[:] = np.linspace(-110, -70, a.size)
    for launch in builds.values():
        got = arena.memory.copy()
        arguments = arena.arguments("gradual_exp", "f4", arena.Span("count", a.size))
        launch(ctypes.c_void_p(got.ctypes.data), arguments)
        np.testing.assert_allclose(got[0].view("f4"), np.exp(a.astype("f8")), 3e-7, 2.0**-149)
