import functools
import importlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest

from ascops_devkit._sdk import INCLUDE


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Makes a copy of a package importable, with the kernel of one folder built for `cpu`."""
    root, sdk = tmp_path_factory.mktemp("packages"), INCLUDE.parent

    @functools.cache  # A worker may come back to a module, and so to its fixtures.
    def copy_and_build(source, folder):
        package = shutil.copytree(source, root / source.name)
        listing = '#define ASCOPS_FOLDERS ""\n#define ASCOPS_PREFERRED ""\n'
        (package / "listing.h").write_text(listing)
        export = [sys.executable, sdk / "instantiate.py", f"{folder}/kernel.cpp", "exported.cpp"]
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
        importlib.invalidate_caches()
        return package

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        yield copy_and_build
