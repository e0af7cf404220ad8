"""What holds for the state of every operator."""

import itertools
import tracemalloc

import numpy as np
import pytest

import ascops

NAMES = ["InplaceApplyRMSProp", "InplaceApplyKerasMomentum"]
NAMES += [f"ApplyCamePart{i}" for i in range(1, 5)]


@pytest.fixture(params=NAMES)
def op(request):
    return ascops.get(request.param)


def state_of(op):
    return [i for i, each in enumerate(op.inputs) if each.in_place]


def assert_refused(op, inputs, attrs, message):
    before = [np.array(each) for each in inputs]
    with pytest.raises(ascops.AscopsError, match=rf"\[{op.name}\] .*{message}"):
        op(*inputs, **attrs)
    assert all(map(np.array_equal, inputs, before))


def test_any_bad_input_leaves_the_state_untouched(op):
    inputs, attrs = op.example()
    for i, value in enumerate(inputs):
        for bad in (np.asarray(value, np.float64), np.ones(7, np.float32)):
            assert_refused(op, [*inputs[:i], bad, *inputs[i + 1 :]], attrs, op.inputs[i].name)


@pytest.mark.parametrize("op", [name for name in NAMES if "1" not in name], indirect=True)
def test_state_must_be_writeable_and_lie_apart_from_every_other_array(op):
    inputs, attrs = op.example()
    op(*inputs, **attrs)  # A cached call must not skip the checks.
    arrays = [i for i, value in enumerate(inputs) if isinstance(value, np.ndarray)]
    for i, j in itertools.product(state_of(op), arrays):
        changed = list(inputs)
        if i == j:
            changed[i] = inputs[i].view()
            changed[i].flags.writeable = False
        else:  # They share one element.
            memory = np.ones(inputs[i].size + inputs[j].size - 1, np.float32)
            changed[i] = memory[: inputs[i].size].reshape(inputs[i].shape)
            changed[j] = memory[-inputs[j].size :].reshape(inputs[j].shape)
        assert_refused(op, changed, attrs, "read-only" if i == j else "must not overlap")


def test_results_do_not_depend_on_the_threads(op):
    results = []
    for threads in (1, 3):
        inputs, attrs = op.example()
        with ascops.using(ascops.CpuBackend(threads=threads)):
            results.append([output.tobytes() for output in op(*inputs, **attrs)])
    assert results[0] == results[1]


def test_no_temporary_has_the_size_of_a_parameter(op):
    inputs, attrs = op.example()
    outputs = op(*inputs, **attrs)
    tracemalloc.start()
    op(*inputs, out=outputs, **attrs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < inputs[0].nbytes / 16
