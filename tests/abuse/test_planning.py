"""The calls that need no data: inference, tiling, and the things that they are given."""

import dataclasses
import random
import tracemalloc

import numpy as np
import pytest

import ascops
from ascops import TensorDesc

from . import hostile
from .judge import REFUSED, attempt


def described(op, case):
    return list(op.tiling(*case.inputs, **case.attrs).inputs.values())


def replaced(items, index, value):
    return [value if i == index else item for i, item in enumerate(items)]


def test_junk_is_refused(op, case, faults):
    tensors = described(op, case)
    for value in hostile.junk():
        for method in (op.infer_shape, op.infer_dtype, op.tiling):
            if isinstance(value, np.ndarray | np.generic) and method != op.tiling:
                continue  # It has a shape and a dtype.
            for index, each in enumerate(op.inputs):
                with faults.about(f"{method.__name__}'s {each.name}", value):
                    given = replaced(tensors, index, value)
                    assert attempt(method, *given, **case.attrs) is REFUSED
        with faults.about("platform", value):
            assert attempt(op.tiling, *tensors, platform=value, **case.attrs) is REFUSED


def test_unknown_sizes_never_contradict_known_ones(op, case, seed, faults):
    tensors, source = described(op, case), random.Random(seed)
    known = op.infer_shape(*tensors, **case.attrs)

    def blurred(tensor):
        shape = tuple(-1 if source.random() < 0.3 else size for size in tensor.shape)
        return source.choice((tensor, tensor.shape, shape, shape, (-2,)))

    for _ in range(60):
        shapes = [tensor and blurred(tensor) for tensor in tensors]
        with faults.about(str(shapes)):
            for got, wanted in zip(op.infer_shape(*shapes, **case.attrs), known, strict=True):
                assert got == (-2,) or all(a in (-1, b) for a, b in zip(got, wanted, strict=True))


def test_the_shape_of_many_values_is_checked_before_they_are_read():
    normal, sizes = ascops.get("StatelessRandomNormalV2"), np.broadcast_to(1, 1 << 24)
    tracemalloc.start()
    try:
        assert attempt(normal, sizes, 1, [0, 0], 1) is REFUSED
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_a_number_serves_for_one_element_in_inference(op, case):
    tensors = described(op, case)
    given = [
        1 if each.scalar and not each.value_dependent else tensor
        for each, tensor in zip(op.inputs, tensors, strict=True)
    ]
    for method in (op.infer_shape, op.infer_dtype):
        assert method(*given, **case.attrs) == method(*tensors, **case.attrs)


def test_inference_agrees_with_tiling(op, case, faults):
    tensors = described(op, case)
    for index, tensor in enumerate(tensors):
        if tensor is None:
            continue
        shapes = [s for s in hostile.wrong_shapes(tensor.shape) if len(s) <= 8]
        others = [TensorDesc(s, tensor.dtype) for s in (*shapes, (-1,), (-2,), (1 << 40,))]
        others += [dataclasses.replace(tensor, dtype=dtype) for dtype in hostile.DTYPES]
        for number in (0, -1, 1 << 31, 1 << 62, 1 << 70, 10**5000):
            others.append(dataclasses.replace(tensor, strides=(number,) * tensor.ndim))
            others.append(dataclasses.replace(tensor, values=(number,) * tensor.size))
        for number, other in enumerate(others):
            given = replaced(tensors, index, other)
            with faults.about(f"{op.inputs[index].name} as {other.dtype} {other.shape}", number):
                shapes, dtypes, plan = (
                    attempt(method, *given, **case.attrs)
                    for method in (op.infer_shape, op.infer_dtype, op.tiling)
                )
                if plan is not REFUSED:
                    assert list(plan.outputs.values()) == list(map(TensorDesc, shapes, dtypes))


@pytest.mark.parametrize("name", ["host", "ascend950", "ascend910b"])
def test_huge_tensors_get_a_plan_within_the_platform_or_none(op, case, name, faults):
    tensors, platform = described(op, case), ascops.platform(name)
    for size in hostile.sizes_in(tensors):
        for huge in (1 << 16, (1 << 24) + 1, (1 << 31) - 1, (1 << 32) + 1, 1 << 36):
            shapes = [t and tuple(huge if s == size else s for s in t.shape) for t in tensors]
            if max(np.prod(shape, dtype=float) for shape in shapes if shape) > 1 << 40:
                continue
            given = [
                t if t is None or shape == t.shape else TensorDesc(shape, t.dtype)
                for t, shape in zip(tensors, shapes, strict=True)
            ]
            with faults.about(f"every {size}", huge):
                plan = attempt(op.tiling, *given, platform=platform, **case.attrs)
                if plan is not REFUSED:
                    assert 1 <= plan.cores <= platform.cores
                    assert plan.ub_bytes <= platform.ub_bytes


def enter(*args, **keywords):
    with ascops.using(*args, **keywords):
        ascops.get("Cast")(np.ones(3, np.float32), dst_type="float16")


def test_the_other_public_calls_refuse_junk(faults):
    host = ascops.platform("host")
    calls = {
        "get": ascops.get,
        "platform": ascops.platform,
        "using's backend": enter,
        "using's platform": lambda value: enter(platform=value),
        "isa": lambda value: enter(ascops.CpuBackend(isa=value)),
        "threads": lambda value: enter(ascops.CpuBackend(threads=value)),
        "shape": lambda value: TensorDesc(value, "float32"),
        "strides": lambda value: TensorDesc((2, 3, 4), "float32", value),
        "values": lambda value: TensorDesc((3,), "int64", None, value),
    }
    for field in dataclasses.fields(host)[1:]:
        calls[field.name] = lambda value, n=field.name: dataclasses.replace(host, **{n: value})
    for name, function in calls.items():
        for value in hostile.junk():
            with faults.about(name, value):
                assert attempt(function, value) is REFUSED
