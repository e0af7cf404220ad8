import subprocess
from pathlib import Path

from ascops_devkit._sdk import SDK


def test_cores_on_different_threads_know_their_block_and_lose_no_atomic_update(tmp_path):
    source, program = Path(__file__).with_name("threads.cpp"), tmp_path / "threads"
    flags = ["-std=c++17", "-O1", "-pthread", f"-I{SDK}", f"-I{SDK}/include"]
    subprocess.run(["c++", *flags, source, "-o", program], check=True)
    totals = subprocess.check_output([program], text=True).split()
    assert totals == ["4000000", "f00000000", "3", "-3", "4", "2", "1"]
