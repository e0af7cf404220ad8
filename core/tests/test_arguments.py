import contextlib
import copy
import pickle

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import ascops
from ascops import ArgumentError, DTypeError, ShapeError, _memory

pytestmark = pytest.mark.usefixtures("runs")


def ones(*shape, dtype="float32"):
    return np.ones(shape, dtype)


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


LAYOUTS = {
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "fortran": np.asfortranarray,
    "unaligned": unaligned,
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "subclass": lambda a: a.copy().view(np.recarray),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_reaches_the_back_end_contiguous_and_is_written_back(blend, runs, layout):
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    for _ in range(2):  # The second call comes from the cache.
        state, x, y = layout(values), layout(10 * values), layout(0 * values)
        results = blend(state, x, out=(None, y))
        assert results[0] is state
        assert results[1] is y
        np.testing.assert_array_equal(state, 11 * values)
        np.testing.assert_array_equal(y, 11 * values)
        for array in (runs[-1][name] for name in ("state", "x", "y")):
            assert array.flags.c_contiguous
            assert array.flags.aligned
            assert array.dtype.isnative


def test_contiguous_arrays_are_not_copied(blend, runs):
    state, x = ones(5), ones(5)
    _, y = blend(state, x)
    assert all(runs[0][name] is array for name, array in {"state": state, "x": x, "y": y}.items())
    assert runs[0]["rate"] is None


def test_numbers_and_lists_become_arrays_on_every_call(blend, runs):
    for rate in (0.5, 0.25, 2, np.float32(3), np.float64(4)):
        blend(ones(2), ones(2), rate, [3, 4])
        assert runs[-1]["rate"] == rate
        assert runs[-1]["rate"].dtype == np.float32
        assert runs[-1]["sizes"].dtype == np.int64
    with pytest.raises(ArgumentError, match=r"\[Blend\] rate must be within the range of float32"):
        blend(ones(2), ones(2), 1e39, [3, 4])
    with pytest.raises(ArgumentError, match="sizes must be within the range of int64"):
        blend(ones(2), ones(2), 1.0, [np.uint64(2**63)])


def test_a_number_takes_the_dtype_of_the_input_it_is_like(blend, runs):
    blend(ones(dtype=ml_dtypes.bfloat16), 2.0)
    assert runs[0]["x"].dtype == ml_dtypes.bfloat16


def test_values_are_checked_on_every_call_and_launch(blend):
    state = ones(2)
    blend(state, ones(2), 1.0)
    with pytest.raises(ArgumentError, match=r"\[Blend\] rate is negative"):
        blend(state, ones(2), -1.0)
    inputs = (state, ones(2), -1.0)
    with pytest.raises(ArgumentError, match=r"\[Blend\] rate is negative"):
        blend.launch(blend.tiling(*inputs), inputs, (state, ones(2)))
    assert state.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("rest", "error", "message"),
    [
        ((), ArgumentError, "x is required"),
        ((ones(2), None, None, 1), ArgumentError, "attributes go by keyword: 5 were given"),
        ((np.ones(2),), DTypeError, r"x is float64; cast it with x.astype\('float32'\)"),
        (
            (ones(2, dtype="complex64"),),
            DTypeError,
            "float32, float16 or bfloat16: x is complex64$",
        ),
        ((ones(2, dtype="float16"),), DTypeError, "x is float16, state is float32"),
        (([1.0, 2.0],), DTypeError, "x must be a NumPy array"),
        (("text",), DTypeError, "it is a str"),
        ((np.ma.ones(2, "float32"),), ArgumentError, "masked"),
        ((ascops.TensorDesc((2,), "float32"),), ArgumentError, "x must have data"),
        ((ones(3),), ShapeError, r"x is \(3,\), state is \(2,\)"),
        ((ones(*[1] * 9),), ShapeError, "at most 8 axes: it has 9"),
        ((ones(2), ones(2)), ShapeError, "rate must hold one element"),
        ((ones(2), True), DTypeError, "it is a bool"),
        ((np.broadcast_to(ones(1), 1 << 41),), ShapeError, r"at most 2\^40 elements"),
    ],
)
def test_bad_inputs(blend, runs, rest, error, message):
    with pytest.raises(error, match=rf"^\[Blend\] .*{message}"):
        blend(ones(2), *rest)
    assert not runs


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("weight", [0, 0.5, np.float16(2)], [-1.0, np.nan, np.inf, 1e39, 10**400, "1", None, True]),
        ("mode", ["mean"], ["Mean", 1, None, "\ud800"]),
        ("steps", [[1, 2, 3], np.arange(3)], [(1, 2), (1.0, 2, 3), 3, [[1], 2, 3]]),
        ("cores", [1, np.int8(2)], [1.0, True, 2**63, 10**5000]),
        ("flag", [True, np.False_], [1, "true"]),
        ("kind", [np.float16, "bfloat16", 27, np.dtype("f4")], ["int8", "junk", None, 5, float]),
    ],
)
def test_attributes_are_checked_even_after_an_equal_value_was_cached(blend, name, good, bad):
    for value in good:
        blend(ones(2), ones(2), **{name: value})
    for value in bad:
        with pytest.raises((ArgumentError, DTypeError), match=rf"\[Blend\] {name} must be"):
            blend(ones(2), ones(2), **{name: value})


def test_an_unknown_attribute_suggests_one(blend):
    with pytest.raises(ArgumentError, match="no attribute 'wieght'; did you mean weight"):
        blend(ones(2), ones(2), wieght=1)


def test_bad_outputs(blend, runs):
    state, x = ones(4), ones(4)
    blend(state, x, out=(state, ones(4)))
    runs.clear()
    for out, error, message in [
        ((state,), ArgumentError, "each of state, y: it has 1"),
        ((state, ones(3)), ShapeError, r"y must have shape \(4,\): it is \(3,\)"),
        ((state, ones(4, dtype="float16")), DTypeError, "y must be float32"),
        ((state, [0] * 4), ArgumentError, "y must be a NumPy array"),
        ((ones(4), ones(4)), ArgumentError, "state must be that input"),
        ((state, state), ArgumentError, "y must not overlap state"),
        ((state, x[::-1]), ArgumentError, "y must be x itself"),
        ((state, np.broadcast_to(ones(4), 4)), ArgumentError, "read-only"),
        ((state, as_strided(ones(4), (4,), (0,))), ArgumentError, "elements must not overlap"),
    ]:
        with pytest.raises(error, match=message):
            blend(state, x, out=out)
    assert not runs


def test_in_place_arguments_must_be_writeable_arrays(blend):
    state = ones(2)
    blend(state, ones(2))
    state.flags.writeable = False
    with pytest.raises(ArgumentError, match="state is written, so it must be writeable"):
        blend(state, ones(2))
    with pytest.raises(ArgumentError, match="state is updated, so it must be a NumPy array"):
        blend(1.0, 1.0)


def test_overlap_is_judged_by_element_whatever_was_cached(blend):
    memory = np.arange(16, dtype=np.float32)
    blend(memory[0:8:2], memory[1:9:2])
    assert memory[:4].tolist() == [1, 1, 5, 3]
    with pytest.raises(ArgumentError, match="x must not overlap state"):
        blend(memory[0:8:2], memory[2:10:2])
    blend(ones(4), memory[:4], out=(None, memory[:4]))
    with pytest.raises(ArgumentError, match="partly overlap"):
        blend(ones(4), memory[:4], out=(None, memory[1:5]))


def test_a_call_that_cannot_fit_in_memory_is_refused(blend):
    class Widen(type(blend)):
        def infer_shape(self, *shapes):
            return shapes[0], (1 << 40,)

    with pytest.raises(ArgumentError, match="must fit in memory"):
        Widen()(ones(1), ones(1))


def test_errors_are_also_the_built_in_kinds_and_survive_pickling(blend):
    with pytest.raises(ValueError, match="shape") as caught:
        blend(ones(2), ones(3))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert issubclass(ascops.UnknownOperatorError, LookupError)
    assert issubclass(DTypeError, TypeError)
    assert issubclass(ascops.KernelError, RuntimeError)


def test_a_copied_operator_has_caches_of_its_own(blend):
    twin = copy.deepcopy(blend)
    twin(ones(2), ones(2))
    assert (len(twin.tilings), len(blend.tilings)) == (1, 0)


@pytest.mark.parametrize(("text", "fits"), [("max\n", True), ("1000000\n", False)])
def test_a_containers_memory_limit_counts(tmp_path, monkeypatch, text, fits):
    (tmp_path / "memory.max").write_text(text)
    monkeypatch.setattr(_memory, "_LIMIT_FILES", (tmp_path / "memory.max", tmp_path / "absent"))
    monkeypatch.setattr(_memory, "_available", _memory._available.__wrapped__)
    refused = pytest.raises(ArgumentError, match=r"2,000,000 bytes, .* has 1,000,000$")
    with contextlib.nullcontext() if fits else refused:
        _memory.require_memory("it", 2_000_000)
