"""The cpu back end's copies move every byte that they should, and no other."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ascops_devkit._sdk import INCLUDE

SOURCE = Path(__file__).parent / "kernels" / "cpu_copies.cpp"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("copies") / "copies.so"
    flags = ["-std=c++17", "-O3", "-w", "-fno-strict-aliasing", "-shared", "-fPIC"]
    subprocess.run(["c++", *flags, f"-I{INCLUDE}", SOURCE, "-o", path], check=True)
    return ctypes.CDLL(path)


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("rows", "gap"), [(1, 0), (3, 0), (3, 5), (2, 8)])
def test_rows_of_every_length(library, rows, gap, stream):
    for count in range(1, 200):
        source = np.arange(1, 1 + rows * (count + gap), dtype=np.uint16).reshape(rows, -1)
        seen = np.zeros((rows, -(-count // 16) * 16), np.uint16)
        memory = np.zeros(8 + source.size + 64, np.uint16)
        target = memory[8 : 8 + source.size].reshape(source.shape)
        library.rows(*map(address, (source, seen, target)), count, rows, gap, stream)

        assert (seen[:, :count] == source[:, :count]).all()
        assert (seen[:, count:] == source[:, :1]).all()  # The rest of the block.
        assert (target[:, :count] == source[:, :count]).all()
        assert np.count_nonzero(memory) == rows * count


@pytest.mark.parametrize("stream", [False, True])
def test_only_dead_tiles_are_forgotten(library, stream):
    target = np.zeros(136, np.float32)
    library.lifetimes(address(target), stream)
    assert target.tolist() == [1] * 8 + [2] * 127 + [0]
