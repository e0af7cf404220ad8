"""A plan whose launch is not of our making: macros, include folders, tiling bytes and a key."""

import struct
from pathlib import Path

import numpy as np
import pytest

import ascops

PROJECT = Path(__file__).with_name("kernels") / "project"
DEFINES = (("DTYPE_Y", "float"), ("VALUE", "TILING_KEY_IS(7) ? 70 : 1"))


class Keyed(ascops.Operator):
    outputs = (ascops.Output("y"),)
    attrs = (ascops.Attr("key", int, default=0), ascops.Attr("auto_sync", bool, default=True))

    def infer_shape(self):
        return ((9,),)

    def infer_dtype(self):
        return ("float32",)

    def tiling(self, *, key, auto_sync):
        program = ascops.Program(
            PROJECT / "keyed.cpp",
            "keyed",
            defines=DEFINES,
            include_dirs=(PROJECT / "include",),
            auto_sync=auto_sync,
        )
        launch = ascops.Launch(program, ("y",), struct.pack("i", 9), cores=1, key=key)
        return ascops.Plan("keyed", (launch,))


@pytest.mark.parametrize(("key", "value"), [(0, 2), (7, 140)])
def test_the_checker_takes_all_of_it(key, value):
    with ascops.using("checked", "ascend910b"):
        np.testing.assert_array_equal(Keyed()(key=key)[0], [value] * 9)
        with pytest.raises(ascops.KernelError, match="missing-sync"):
            Keyed()(key=key, auto_sync=False)


def test_it_is_shown_and_validated():
    assert "keyed: 1 core, tiling key 7, 4 B of tiling" in str(Keyed().tiling(key=7))
    with pytest.raises(ascops.TilingError, match="a tiling key must fit a uint64: keyed's is -1"):
        Keyed().tiling(key=-1)


def test_cpu_refuses_what_it_would_have_to_compile():
    with pytest.raises(ascops.BackendError, match="keyed is not one, so use backend='checked'"):
        Keyed()()
