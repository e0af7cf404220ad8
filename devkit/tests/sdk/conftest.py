import platform
import re
import shutil
from pathlib import Path

import pytest

from ascops_devkit._sdk import SDK

KERNEL_FLAGS = re.findall(r"'(-[fm][\w=-]+)'", (SDK / "meson.build").read_text())


def toolchain_for(isa):
    """The command that compiles for `isa`, and the prefix that runs its programs."""
    flags = [flag for flag in KERNEL_FLAGS if flag.startswith("-f")]
    flags += ["-std=c++17", "-O3", "-Wall", "-Wextra", "-Werror", "-Wno-psabi", f"-I{SDK}/include"]
    flags += [f"-DASCOPS_ISA_{isa.upper()}"]
    if isa == "neon" and platform.machine() not in ("aarch64", "arm64"):
        if not (shutil.which("aarch64-linux-gnu-g++") and shutil.which("qemu-aarch64")):
            pytest.skip("needs an Arm CPU, or a cross compiler and qemu")
        return ["aarch64-linux-gnu-g++", "-static", *flags], ["qemu-aarch64"]
    if isa.startswith("avx"):
        cpu = Path("/proc/cpuinfo")
        if not (cpu.exists() and {"avx2": "avx2", "avx512": "avx512vl"}[isa] in cpu.read_text()):
            pytest.skip(f"this CPU has no {isa}")
        machine = [flag for flag in KERNEL_FLAGS if flag.startswith("-m")]
        flags += [flag for flag in machine if isa == "avx512" or "512" not in flag]
    return ["c++", *flags], []


@pytest.fixture(scope="session")
def toolchain():
    return toolchain_for
