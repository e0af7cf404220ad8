"""Installs the stand-in toolkit of stand_in/README.md. No test here touches hardware."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

STAND_IN = Path(__file__).with_name("stand_in")
SDK = Path(__file__).parents[2] / "sdk"
ACL = Path(__file__).parents[2] / "devkit/src/ascops_devkit/program/acl"


@pytest.fixture(scope="session")
def toolkit(tmp_path_factory):
    """The environment variables that the toolkit's set_env.sh would set."""
    home = tmp_path_factory.mktemp("stand-in-toolkit")
    shutil.copytree(STAND_IN / "include", home / "include")
    shutil.copytree(SDK / "include/checker/host/acl", home / "include/acl")
    shutil.copytree(SDK / "include", home / "ascendc", ignore=shutil.ignore_patterns("ascops"))
    for folder in ("bin", "lib64"):
        (home / folder).mkdir()
    compiler = home / "bin/bisheng"
    compiler.write_text(f"#!{sys.executable}\n{(STAND_IN / 'bin/bisheng.py').read_text()}")
    compiler.chmod(0o755)
    build = ["c++", "-std=c++17", "-shared", "-fPIC"]
    build += [f"-I{folder}" for folder in (home / "include", SDK / "include", ACL)]
    subprocess.run(
        [*build, STAND_IN / "runtime.cpp", "-o", home / "lib64/libstand_in.so"], check=True
    )
    return {
        "ASCEND_HOME_PATH": str(home),
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "ASCOPS_CACHE_DIR": str(home / "cache"),
        "STAND_IN_SDK": str(SDK),
        "STAND_IN_CARD": "2201,40,196608",
    }
