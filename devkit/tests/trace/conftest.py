from pathlib import Path

import numpy as np
import pytest

from ascops_devkit import Kernel
from ascops_devkit.trace import trace

MODES = ("plain", "read_scalar", "meet", "threads", "registers")


@pytest.fixture
def kernel():
    return Kernel(Path(__file__).with_name("stream.cpp"))


@pytest.fixture
def stream(kernel):
    """Traces stream.cpp, whose tiles are 4,096 bytes, and checks what it computes."""

    def run(tiles=1, extra=0, passes=1, buffers=2, mode="plain", blocks=1, **options):
        x = np.arange((blocks * tiles + extra) * 1024, dtype=np.float32)
        y = np.empty_like(x)
        sizes = (tiles, extra, passes, buffers, MODES.index(mode))
        timeline = trace(kernel, x, y, *sizes, blocks=blocks, outputs=[y], **options)
        np.testing.assert_array_equal(y, x * 2**passes)
        return timeline

    return run
