"""What the compiler's instrumentation and the headers' integer types let the checker find."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel

SOURCE = Path(__file__).with_name("kernels") / "integers.cpp"
CASES = re.findall(r"^void ([a-z_]+)\(Given& g\)", SOURCE.read_text(), re.MULTILINE)

# Each case has a bad number, what the finding says of it, and the nearest good number.
FAULTS = {
    "assigned_length": (65536, "parameter: the field must be from 0 to 65535: it is given", 65535),
    "assigned_gap": (-1, "parameter: the field must be from 0 to 65535: it is given -1", 0),
    "grown_stride": (32, "parameter: the field must be from 0 to 255: it is given 256", 31),
    "field_from_a_wider_field": (256, "parameter: the field must be from 0 to 255", 255),
    "local_array": (4, "out-of-array: index 4 is outside an array", 3),
    "array_that_ends_a_struct": (-1, "out-of-array: index -1 is outside an array", 3),
}
WARNINGS = {
    "signed_product": (65536, "overflow (warning): 65536 * 65536 overflows", 0),
    "signed_sum_in_the_kernel_library": (2**31 - 1, "overflow (warning): 2147483647 + ", 2**30),
    "negation": (-(2**31), "overflow (warning): 0 - -2147483648", 1 - 2**31),
    "long_shift": (32, "shift (warning): an integer of 32 bits must be shifted by 0 to 31", 31),
    "shift_that_loses_bits": (-(2**15) - 1, "overflow (warning): -32769 << 16", -(2**15)),
    "shift_in_a_thread": (1, "it is shifted by 32", 0),
    "long_copy": (2**32 + 8, "narrowed (warning): 4294967304 is cut to 8", 8),
    "long_vector_call": (2**32 + 8, "narrowed (warning): 4294967304 is cut to 8", 8),
    "static_counter": (1, "static-state (warning): a static or global variable", 0),
}
CLANG_WARNINGS = {
    "unsigned_product": (65536, "4294967296 is cut to 0 in 32 bits, and then used as a global", 0),
    "unsigned_product_on_a_pointer": (2**30 + 2, "4294967304 is cut to 8 in 32 bits", 2),
    "short_count": (65544, "narrowed (warning): 65544 is cut to 8 in 16 bits", 8),
    "short_repeats": (257, "narrowed (warning): 257 is cut to 1 in 8 bits", 1),
}
NEEDS_CLANG = pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")


@pytest.fixture(params=["c++", pytest.param("clang++", marks=NEEDS_CLANG)])
def compiler(request, monkeypatch):
    monkeypatch.setenv("CXX", request.param)


def run(name, n, **options):
    y = np.zeros(64, np.int32)
    kernel = Kernel(SOURCE, "run", defines={"CASES": ",".join(CASES)})
    kernel.run(np.arange(64, dtype=np.int32), y, CASES.index(name), n, **options)
    return y


def marks(finding):
    """The comments on the lines that it names in the test's kernel."""
    lines = (next(n for n in each.lines if n.file == str(SOURCE)) for each in finding.accesses)
    return [line.text.rpartition("// ")[2] for line in lines]


def check_warning(name, bad, says, good):
    with pytest.warns(ascops.KernelWarning, match=re.escape(says)) as caught:
        assert run(name, bad)[0] != 0
    (finding,) = caught[0].message.findings
    assert sorted(marks(finding)) in (["here"], ["earlier", "here"])
    with pytest.raises(ascops.KernelError, match=re.escape(says)):
        run(name, bad, strict=True)
    run(name, good, strict=True)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_at_its_line(compiler, name):
    bad, says, good = FAULTS[name]
    with pytest.raises(ascops.KernelError, match=says) as caught:
        run(name, bad)
    assert list(map(marks, caught.value.findings)) == [["here"]]
    assert run(name, good, strict=True)[0] >= good


@pytest.mark.parametrize("name", WARNINGS)
def test_a_warning_is_named_and_the_run_completes(compiler, name):
    check_warning(name, *WARNINGS[name])


@NEEDS_CLANG
@pytest.mark.parametrize("name", CLANG_WARNINGS)
def test_clang_follows_an_unsigned_integer_to_its_use(name, monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    check_warning(name, *CLANG_WARNINGS[name])


@pytest.mark.parametrize(
    ("name", "n", "expected"),
    [
        ("fields_as_integers", 8, 3324),
        ("end_of_an_array", 4, 10),
        ("atomic_that_wraps", 2**31 - 1, 2**31 - 3),
        ("hashes", 2**32, 1),
        ("hashes", 12345, 1),
    ],
)
def test_correct_code_is_clean(compiler, name, n, expected):
    assert run(name, n, strict=True)[0] == expected


def test_a_stride_has_the_width_of_its_chip(compiler):
    assert run("assigned_long_stride", 2**32, platform="ascend950", strict=True)[0] == 2**24
    with pytest.raises(ascops.KernelError, match="from 0 to 4294967295: it is -1") as caught:
        run("assigned_long_stride", -1, platform="ascend910b")
    assert list(map(marks, caught.value.findings)) == [["here"]]


def test_a_global_may_hold_only_what_its_own_core_wrote(compiler):
    assert run("globals_that_carry_nothing", 1, blocks=3, strict=True)[:48:16].tolist() == [4, 5, 6]
    assert run("global_from_another_core", 0, blocks=2, strict=True)[0] == 1
    with pytest.warns(ascops.KernelWarning, match="what another core wrote") as caught:
        run("global_from_another_core", 1, blocks=2)
    (finding,) = caught[0].message.findings
    assert (marks(finding), [each.core for each in finding.accesses]) == (
        ["earlier", "here"],
        [0, 1],
    )


def test_a_global_that_an_earlier_run_wrote(write_kernel):
    code = "int kept;\nvoid run(int* y, bool first) {\n  if (first) kept = 5;\n  else *y = kept;\n}"
    kernel, y = write_kernel(code), np.zeros(1, np.int32)
    kernel.run(y, True, strict=True)
    with pytest.warns(ascops.KernelWarning, match=r"(?s)an earlier run wrote.*cpp:3.*cpp:4"):
        kernel.run(y, False)


def test_a_kernel_that_needs_a_field_to_be_a_plain_integer_still_runs(write_kernel):
    code = """template <typename T> T Least(T a, T b) { return a < b ? a : b; }
    void run(int* y, uint32_t n) {
      AscendC::DataCopyExtParams params(1, 32, 0, 0, 0);
      *y = Least(params.blockLen, n);
    }"""
    y = np.zeros(1, np.int32)
    write_kernel(code).run(y, 40, strict=True)
    assert y[0] == 32
