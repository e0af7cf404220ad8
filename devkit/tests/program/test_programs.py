"""Whole programs: their host code, our ACL, and their launches under the checker."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ascops
from ascops_devkit.program import check_program

PROGRAMS = Path(__file__).with_name("programs")
DOUBLE = PROGRAMS / "double.asc"


def run(how, **options):
    return check_program(DOUBLE, [how], **{"platform": "ascend910b"} | options)


def mark(line):
    """The comment that ends the line."""
    return line.text.rpartition("// ")[2]


def marks(finding):
    return [[mark(line) for line in access.lines] for access in finding.accesses]


@pytest.mark.parametrize(("how", "launches"), [("right", 1), ("event", 2), ("scratch", 2)])
def test_a_right_program_gets_its_results_and_no_finding(how, launches):
    done = run(how)
    assert (done.status, done.findings, len(done.launches)) == (0, (), launches)
    assert (done.launches[0], done.platform) == ("scale<float, 2u>", "ascend910b")


def test_output_comes_in_order_and_the_status_is_mains(capfd):
    done = run("greet")
    lines = ["host starts", "before", *["kernel 3 on 2201"] * 2, "kernel 7 on 2201", "after"]
    assert capfd.readouterr().out.splitlines() == lines
    assert (done.status, done.launches, done.findings) == (3, ("greet", "greet"), ())


def test_a_copy_on_a_stream_arrives_with_the_wait_and_output_may_go_elsewhere(tmp_path, capfd):
    with (tmp_path / "out").open("w") as file:
        assert run("async", output=file.fileno()).findings == ()
    assert "before the wait 0\nwait 0\nafter it 10\n" in (tmp_path / "out").read_text()
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("how", "status", "kind", "is_warning", "lines", "buffer"),
    [
        ("race", 0, "missing-sync", False, [["scale"], ["out", "launch"]], None),
        ("long", 0, "out-of-buffer", False, [["in", "launch"]], ("make x", 2048, 2560)),
        ("short", 1, "unwritten-output", True, [["fetch"]], ("make y", 1536, 2048)),
        ("no wait", 0, "stream-race", False, [["launch"], ["fetch"]], ("make y", 0, 2048)),
        ("early free", 0, "stream-race", False, [["launch"], ["free"]], ("make x", 0, 2048)),
        ("two streams", 0, "stream-race", False, [["launch"], ["second"]], ("make y", 0, 2048)),
        ("no launch", 0, "acl", False, [["call"]], None),
        ("touch", -signal.SIGSEGV, "crash", False, [["touch"]], None),
        ("throw", -signal.SIGABRT, "crash", False, [["throw"]], None),
    ],
)
def test_each_fault_is_found_at_its_lines(how, status, kind, is_warning, lines, buffer):
    done = run(how)
    (finding,) = done.findings
    assert (done.status, finding.kind, finding.is_warning) == (status, kind, is_warning)
    assert marks(finding) == lines
    if buffer:
        assert (mark(finding.buffer_lines[0]), finding.bytes.start, finding.bytes.stop) == buffer
    assert ("device memory" in finding.message) == (how == "touch")


@pytest.mark.parametrize(("how", "cause"), [("half", "undefined"), ("no input", "never written")])
def test_an_undefined_value_is_followed_to_the_host(how, cause):
    (finding,) = run(how).findings
    assert (finding.kind, finding.is_warning) == ("undefined-value", True)
    assert marks(finding)[-2:] == [["out", "launch"], ["fetch"]]
    assert cause in finding.message


def test_a_stopped_kernel_fails_the_wait_and_a_refused_launch_never_runs(capfd):
    (finding,) = run("host pointer").findings
    assert finding.fix.startswith("argument 2 is not device memory")
    assert "wait 507035" in capfd.readouterr().out
    done = run("none")
    assert done.launches == ()
    assert "the number of blocks must be from 1 to 65535: it is 0" in done.findings[0].message


@pytest.mark.parametrize(("how", "line"), [("spin", "spin"), ("endless", "launch")])
def test_an_endless_loop_is_ended(how, line):
    done = run(how, timeout=2)
    assert [(each.kind, marks(each)) for each in done.findings] == [("hang", [[line]])]
    assert done.status < 0


def test_misuse_gets_its_code_and_a_finding(capfd):
    done = check_program(PROGRAMS / "misuse.asc", platform="ascend910b")
    codes = dict(line.rsplit(" = ", 1) for line in capfd.readouterr().out.splitlines())
    faults = {
        'aclInit("missing.json")': 100003,
        "aclrtMalloc(&device, 1, first)": 107002,
        "aclrtSetDevice(1)": 107001,
        "aclrtMalloc(&device, size_t{1} << 43, first)": 207001,
        "aclrtMemset(device, 10, 9, 11)": 107000,
        "aclrtMemcpy(device, 10, host, 11, in)": 107000,
        "aclrtMemcpy(device + 90, 200, host, 100, in)": 107000,
        "aclrtMemcpy(nullptr, 10, host, 10, in)": 100000,
        "aclrtMemcpy(locked, 100, device, 100, out)": 107000,
        "aclrtMemcpyAsync(host, 1, host + 1, 1, ACL_MEMCPY_HOST_TO_HOST, stream)": 207000,
        "aclrtEventElapsedTime(&ms, event, event)": 107006,
        "aclrtSynchronizeStream(stream)": 107003,
        "aclrtSynchronizeDevice()": 107002,
        "aclrtFree(device + 1)": 107000,
        "aclrtFree(locked)": 107000,
        "aclrtFreeHost(host)": 107000,
        "+aclrtFree(device)": 107000,
        "aclrtMemcpy(host, 1, device, 1, out)": 107000,
        "+aclrtSynchronizeStream(stream)": 107003,
    }
    warnings = {
        "aclrtMalloc(&device, 0, first)": 100000,
        "aclrtMemcpy(host, 128, device, 128, in)": 0,
        "aclrtFree(nullptr)": 100000,
        "aclrtResetDevice(0)": 107002,
        "+aclFinalize()": 100037,
    }
    answers = {
        'aclInit("")': 100002,
        "aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL)": 107001,
        "aclrtGetLastError(ACL_RT_THREAD_LEVEL)": 107001,
        "(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &value), value)": 48,
        "platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv()": 48,
        "aclFloat16ToFloat(aclFloatToFloat16(2051))": 2052,
        "host[0] + host[99] + host[100]": 14,
    }
    expected = dict.fromkeys(codes, 0) | faults | warnings | answers
    assert {call: int(code) for call, code in codes.items()} == expected
    found = [(f.accesses[0].lines[0].text[5:-2], f.is_warning) for f in done.findings]
    assert found == [(call, False) for call in faults] + [(call, True) for call in warnings]


THREADS = """#include "acl/acl.h"
#include "utils/debug/asc_printf.h"
#include "sizes.h"
// 共享内存
extern __ubuf__ int shared[];
__aicore__ int Mirror(int index);
namespace {
template <typename... Extra>
__global__ __launch_bounds__(WIDTH) void reverse(int* y, Extra... extra) {
  shared[threadIdx.x] = blockIdx.y * WIDTH + threadIdx.x + (extra + ...);
  asc_syncthreads();
  y[blockIdx.y * WIDTH + threadIdx.x] = shared[Mirror(threadIdx.x)];
}
}
__global__ void select(const int* y) { printf("%d %d\\n", y[0], y[2 * WIDTH - 1]); }
__global__ void select(float number, unsigned int) {
  printf("%.1f %u\\n", number, AscendC::GetRuntimeUBSize());
}
void Run(int* y) {
  reverse<<<dim3(1, 2), WIDTH, sizeof(int) * WIDTH, nullptr>>>(y, 100, 'A');
  select<<<1, 1, 0, nullptr>>>(y);
  select<<<1, 1, 0, nullptr>>>(2.5, 0);
}
"""
MAIN = """#include <fstream>
#include "acl/acl.h"
void Run(int* y);
int main(int, char** argv) {
  int* y;
  aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&y, 8 * WIDTH, ACL_MEM_MALLOC_HUGE_FIRST);
  Run(y);
  std::ofstream("made") << argv[1];
  return aclrtSynchronizeDevice();
}
"""
LISTS = """# set(CMAKE_ASC_ARCHITECTURES dav-2201)
set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "dav-2201, dav-3510")
add_library(kernels STATIC ${CMAKE_CURRENT_SOURCE_DIR}/threads.asc mirror.asc)
add_executable(other other.cpp)
add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels)
target_compile_options(kernels PRIVATE --cce-auto-sync=off)
"""


def test_a_folder_of_several_files_as_windows_saves_them(tmp_path, monkeypatch, capfd):
    folder = tmp_path / "my 程序"
    (folder / "inc").mkdir(parents=True)
    files = {
        "threads.asc": THREADS.encode("gbk"),
        "mirror.asc": b"__aicore__ int Mirror(int index) { return kLast - index; }\n",
        "main.cpp": MAIN.encode("utf-8-sig"),
        "other.cpp": b"// int main(\n#error\n",
        "inc/sizes.h": "constexpr int kLast = WIDTH - 1;\n".encode("utf-8-sig"),
        "CMakeLists.txt": LISTS.encode("utf-8-sig"),
    }
    for name, text in files.items():
        (folder / name).write_bytes(text.replace(b"\n", b"\r\n"))
    monkeypatch.chdir(tmp_path)
    options = {"include_dirs": [folder / "inc"], "defines": {"WIDTH": 8}}
    done = check_program(folder / "main.cpp", ["a $b; c"], **options)
    assert (done.status, done.findings, done.platform) == (0, (), "ascend950")
    assert not done.auto_sync
    assert capfd.readouterr().out == f"172 173\n2.5 {216 << 10}\n"
    assert (tmp_path / "made").read_text() == "a $b; c"


def test_the_chip_is_the_first_that_it_builds_for(tmp_path):
    source = tmp_path / "old.asc"
    source.write_text(
        "#if __NPU_ARCH__ == 3510\n#error too new\n#endif\n"
        "__global__ __aicore__ void idle() {}\nint main() { idle<<<1>>>(); }\n"
    )
    done = check_program(source)
    assert done.platform == "ascend910b"
    assert "this thread has no context" in done.findings[0].message
    with pytest.raises(ascops.KernelError, match="too new"):
        check_program(source, platform="ascend950")
    source.write_text('#include "acl/acl.h"\nint main() { aclrtMallocPhysical(); }\n')
    with pytest.raises(ascops.KernelError, match="ascops lacks aclrtMallocPhysical"):
        check_program(source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "absent.asc"}, "there is none at"),
        ({"args": "right"}, "args must be a list of strings"),
        ({"timeout": 0}, "timeout must be"),
        ({"platform": "host"}, "must be a chip"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ascops.ArgumentError, match=message):
        check_program(**{"path": DOUBLE} | options)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_in_a_kernel_and_shows_its_variables():
    line = 1 + DOUBLE.read_text().partition("// scale")[0].count("\n")
    steps = ["set breakpoint pending on", f"break double.asc:{line}", "run", "continue"]
    steps += ["print job.count", "print *(float*)tile.view_.data@2", "next", "next"]
    script = f"import ascops_devkit.program as p; p.check_program({str(DOUBLE)!r}, ['right'])"
    command = ["gdb", "-batch", "-nx", *(f"-ex={each}" for each in steps)]
    output = subprocess.run(
        [*command, "--args", sys.executable, "-c", script],
        env=os.environ | {"ASCOPS_DEBUG": "1"},
        capture_output=True,
        text=True,
    )
    if "ptrace" in output.stderr:
        pytest.skip("this system lets no process be traced")
    assert "$1 = 128\n$2 = {128, 129}\n" in output.stdout, output.stderr
    assert re.search(rf"(?m)^{line + 2}\s+DataCopy\(out", output.stdout)


def test_each_kernel_runs_on_the_cores_that_it_is_marked_for(capfd):
    done = check_program(PROGRAMS / "mixed.asc", [], platform="ascend910b")
    assert (done.status, done.findings, capfd.readouterr().out) == (0, (), "1 2 10 20 30 ")
    (finding,) = check_program(PROGRAMS / "mixed.asc", ["forget"], platform="ascend910b").findings
    assert (finding.kind, marks(finding)) == ("hang", [["wait", "launch"]])
    assert (finding.accesses[0].core_kind, finding.accesses[0].core) == ("vector", 0)
