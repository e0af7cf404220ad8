"""The timeline and a kernel of one's own, with one option of a good call spoiled."""

import dataclasses
import math

import numpy as np

import ascops
from ascops_devkit import Kernel, Workspace, trace

from .judge import REFUSED, attempt

X = np.ones(8, np.float32)
SOURCE = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void idle(GM_ADDR x) {}
"""
WRONG = (-1, math.nan, -math.inf, "junk", object(), np.ones((2, 2)))


def all_refuse(faults, calls, values):
    for name, function in calls.items():
        for value in values:
            with faults.about(name, value):
                assert attempt(function, value) is REFUSED


def test_the_timeline(faults):
    cast = ascops.get("Cast")
    timeline = trace.trace(cast, X, dst_type="float16")
    calls = {
        "work": lambda value: trace.trace(value),
        "platform": lambda value: trace.trace(cast, X, dst_type="float16", platform=value),
        "costs": lambda value: timeline.under(value),
    }
    for field in dataclasses.fields(trace.Costs):
        calls[field.name] = lambda value, name=field.name: trace.Costs(**{name: value})
    all_refuse(faults, calls, WRONG)


def test_a_kernel_of_ones_own(tmp_path, faults):
    (tmp_path / "idle.cpp").write_text(SOURCE)
    kernel = Kernel(tmp_path / "idle.cpp")
    kernel.run(X)
    calls = {"nbytes": lambda value: Workspace(value)}
    for option in ("blocks", "threads", "dynamic_ub_bytes", "platform", "outputs", "tiling_key"):
        calls[option] = lambda value, name=option: kernel.run(X, **{name: value})
    all_refuse(faults, calls, (*WRONG, 1 << 70))
