"""An object on the cube core gives the product, cleanly, and a mistake is found at its line."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

EVERYWHERE = pytest.mark.parametrize("rig", ["ascend910b", "ascend950", "cpu"], indirect=True)
# Of A and B, of the bias, and of C.
TYPES = {
    "float16": ("f2", "f4", "f4"),
    "float32": ("f4", "f2", "f4"),
    "bfloat16": (ml_dtypes.bfloat16, "f4", ml_dtypes.bfloat16),
    "int8": ("i1", "i4", "i4"),
}
SINGLE = {"depthA1": 1, "depthB1": 1, "dbL0A": 1, "dbL0B": 1}


def blank(like, dtype="f4"):
    return np.full(like.shape, 99, dtype)


def strips(x):
    return np.ascontiguousarray(x.reshape(len(x), -1, 16).swapaxes(0, 1)).reshape(x.shape)


@EVERYWHERE
@pytest.mark.parametrize("name", TYPES)
def test_every_transposition_with_tails(rig, name):
    if rig.chip == "cpu" and name == "int8":
        pytest.skip("the cpu back end has no integer product")
    operand, of_bias, result = TYPES[name]
    shapes = (
        ((83, 75, 101), {"singleCoreM": 48, "singleCoreN": 64, "iterateOrder": 1}),
        ((33, 17, 9), SINGLE),
        ((1, 1, 130), {"baseM": 16, "baseN": 16}),
        ((50, 70, 40), {"baseM": 48, "baseN": 48, "baseK": 64, "dbL0B": 1}),
    )
    for (shape, tiling), transposes in itertools.product(shapes, np.ndindex(2, 2)):
        a, b, c = rig.operands(*shape, operand)
        bias = rig.draw(shape[1], dtype=of_bias) if transposes[0] == transposes[1] else None
        found = rig(name, a, b, blank(c, result), bias, transposes=transposes, **tiling)
        assert_array_equal(found, (c + (0 if bias is None else bias)).astype(result))


@pytest.mark.parametrize("transposes", [(0, 0), (1, 1)])
def test_nz(rig, transposes):
    a, b, c = rig.operands(48, 80, 112)
    a, b = (strips(x.T).T if transposes[0] else strips(x) for x in (a, b))
    assert_array_equal(rig("strips", a, b, blank(c), transposes=transposes), strips(c))


def test_column_major_is_the_950s(rig):
    a, b, c = rig.operands()
    arguments = ("columns", a.T.copy(), b.T.copy(), blank(c))
    if rig.chip == "ascend910b":
        assert [each[0] for each in rig.findings(*arguments)] == ["unsupported"]
    else:
        assert_array_equal(rig(*arguments).ravel(), c.T.ravel())


@pytest.mark.parametrize(("atomic", "merge"), [(1, np.add), (2, np.maximum), (3, np.minimum)])
def test_atomics(rig, atomic, merge):
    a, b, c = rig.operands()
    before = rig.draw(*c.shape, dtype="f4")
    assert_array_equal(rig("float16", a, b, before.copy(), atomic=atomic), merge(before, c))


@pytest.mark.parametrize(("mode", "units"), [(0, [0, 2, 0, 1]), (1, [1, 2, 0, 1])])
def test_hf32_rounds_the_factors_while_it_is_on(rig, mode, units):
    unit = 2.0 ** (-11 if rig.chip == "ascend910b" else -10)
    a = 1 + unit * np.array([[0.5], [1.5], [0.25], [0.75]], "f4")
    after = blank(a)
    found = rig("hf32", a, np.ones((1, 1), "f4"), blank(a), extra=after, atomic=mode)
    assert_array_equal(found.ravel(), 1 + unit * np.array(units))
    assert_array_equal(after, a)


def test_scales(rig):
    a, b, c = rig.operands(dtype="i1")
    scales = np.float32(2) ** rig.draw(50, dtype="f4")
    words = scales.view("u4").astype("u8")
    found = rig("dequantised", a, b, blank(c, "f2"), scale=int(words[0]))
    assert_array_equal(found, c * scales[0])
    assert_array_equal(rig("dequantised", a, b, blank(c, "f2"), extra=words), c * scales)
    assert rig.findings("dequantised", a, b, found, faulty=1) == [
        ("matmul", "C's type needs a scale", ["dequantised"])
    ]


@pytest.mark.parametrize(("name", "order"), [("tiles", 0), ("tiles", 1), ("steps", 0)])
def test_packed_tiles_come_in_order(rig, name, order):
    a, b, _ = rig.operands()
    places = itertools.product((0, 32), repeat=2)
    depth = 32 if name == "steps" else 70
    tiles = [
        a[row : row + 32, k : k + depth].astype("f4") @ b[k : k + depth, column : column + 32]
        for row, column in (place if order else place[::-1] for place in places)
        for k in range(0, 70, depth)
    ]
    found = rig(name, a, b, np.zeros((len(tiles), 1024), "f4"), M=40, N=50, iterateOrder=order)
    for row, tile in zip(found, tiles, strict=True):
        assert_array_equal(row, np.pad(tile.ravel(), (0, 1024 - tile.size)))


def test_constant_tiling_needs_no_other(rig):
    a, b, c = rig.operands()
    assert_array_equal(rig("constant", a, b, blank(c), baseM=0), c)


def test_upper_triangle_of_tiles(rig):
    a, b, c = rig.operands()
    c[32:, :32] = 99
    assert_array_equal(rig("upper", a, b, blank(c)), c)


def test_callbacks(rig):
    a, b, c = rig.operands()
    assert_array_equal(rig("callbacks", np.hstack([a, a + 1]), b, blank(c), Ka=70), c.clip(0))


def test_the_kernels_own_buffers(rig):
    a, b, c = rig.operands(32, 32, 80)
    assert_array_equal(rig("own_buffers", a, b, blank(c)), c)


def test_rows_too_long_for_one_copy(rig):
    a, b, c = rig.operands(3, 20, 40)
    arguments = ("long_rows", np.pad(a, ((0, 0), (0, 69960))), b, blank(c))
    assert_array_equal(rig(*arguments, singleCoreK=40), c)
    if rig.chip == "ascend910b":
        says = "A has rows of 70000 elements, and one copy steps over 65535"
        assert rig.findings(*arguments, singleCoreK=40, faulty=1) == [
            ("matmul", says, ["long_rows"])
        ]


def test_partial_sums_need_one_tile(rig):
    a, b, c = rig.operands()
    assert_array_equal(rig("partial_sums", a, b, blank(c), baseM=48, baseN=64), c)
    says = "enPartialSum adds to one tile, and the share has several"
    assert rig.findings("partial_sums", a, b, blank(c)) == [("matmul", says, ["partial_sums"])]


MISTAKES = {
    "no_tiling": ("matmul", "the Matmul object has no tiling"),
    "no_tail": ("out-of-buffer", "this core's share of A, 32 x 70, runs 3360 bytes past"),
    "narrow_whole": ("matmul", "share of A has 70 columns, and the whole matrix only 32"),
    "no_a": ("matmul", "the Matmul object has no A"),
    "bias_without_room": ("matmul", "the tiling's isBias is 0"),
    "transposed_without_leave": ("matmul", "its MatmulType does not allow that"),
    "no_iterate": ("matmul", "no tile to give"),
    "no_end": ("matmul", "another Matmul object still holds the cube"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_and_its_mended_twin(rig, name):
    a, b, c = rig.operands()
    tiling = {"singleCoreM": 32} if name == "no_tail" else {}
    assert_array_equal(
        rig(name, a, b, blank(c), rig.draw(50, dtype="f4") * 0, isBias=0, **tiling), c
    )
    [(kind, message, marks)] = rig.findings(name, a, b, blank(c), faulty=1, **tiling)
    assert (kind, marks) == (MISTAKES[name][0], [name] * (1 + (name == "no_end")))
    assert MISTAKES[name][1] in message


@pytest.mark.parametrize(
    ("tiling", "says"),
    [
        ({"baseM": 0}, "baseM must be from 16 to 4080: it is 0"),
        ({"baseN": 40}, "baseN must be a multiple of 16: it is 40"),
        ({"dbL0A": 3}, "dbL0A must be from 1 to 2: it is 3"),
        ({"iterateOrder": 2}, "iterateOrder must be from 0 to 1: it is 2"),
        ({"baseK": 528}, "baseM x baseK x dbL0A takes 67584 bytes, and L0A has 65536"),
        ({"baseM": 272, "baseN": 256}, "baseM x baseN x dbL0C takes 278528 bytes, and L0C has"),
        ({"stepKa": 128, "depthA1": 256}, "base tiles takes 528384 bytes, and L1 has"),
        ({"stepKb": 3}, "depthB1 must be stepN * stepKb, which is 3, or twice that: it is 2"),
    ],
)
def test_an_invalid_tiling(rig, tiling, says):
    a, b, c = rig.operands()
    [(kind, message, marks)] = rig.findings("registered", a, b, blank(c), **tiling)
    assert (kind, marks) == ("tiling", ["registered"])
    assert says in message
