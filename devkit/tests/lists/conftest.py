import importlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from ascops_devkit._sdk import INCLUDE


@pytest.fixture(scope="session")
def accumulate(tmp_path_factory):
    """The operator of list_ops/, with its kernel built for `cpu`."""
    root, sdk = tmp_path_factory.mktemp("lists"), INCLUDE.parent
    package = shutil.copytree(Path(__file__).with_name("list_ops"), root / "list_ops")
    (package / "listing.h").write_text('#define ASCOPS_FOLDERS ""\n#define ASCOPS_PREFERRED ""\n')
    export = [sys.executable, sdk / "instantiate.py", "accumulate/kernel.cpp", "exported.cpp"]
    build = [
        *shlex.split(os.environ.get("CXX", "c++")),
        *("-std=c++17", "-shared", "-fPIC", "-fvisibility-inlines-hidden"),
        *(f"-I{folder}" for folder in (".", sdk, INCLUDE, sysconfig.get_path("include"))),
        "-DASCOPS_ISA_PORTABLE",
        "-DASCOPS_MODULE=_kernels_portable",
        '-DASCOPS_LISTING="listing.h"',
        *(sdk / "module.cpp", "exported.cpp", "-o", "_kernels_portable.so"),
    ]
    for command in (export, build):
        subprocess.run(command, cwd=package, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        yield importlib.import_module("list_ops.accumulate.definition").Accumulate()
