"""What reaches L1, L0A and L0B, seen through a product."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal as equal

from .script import (
    CHIPS,
    F16,
    F32,
    GM,
    I8,
    L0A,
    L0B,
    L1,
    NEW,
    NOWHERE,
    OLD,
    UB,
    At,
    Script,
    c0,
    draw,
    nz,
    padded,
    times,
    zz,
)

WIDTHS = pytest.mark.parametrize("dtype", [I8, F16, F32], ids=str)


def as_left(script, a):
    """Whether L0A holds that matrix."""
    b = draw(a.dtype, a.shape[1], 16)
    script.right(b)
    equal(script.product(a.dtype, len(a), 16, len(b)), times(a, b))


def as_right(script, b):
    a = draw(b.dtype, 16, len(b))
    script.left(a)
    equal(script.product(b.dtype, 16, b.shape[1], len(b)), times(a, b))


@WIDTHS
@pytest.mark.parametrize(("chip", "call"), [(OLD, "Nd2Nz"), (NEW, "Nd2Nz"), (NEW, "Dn2Nz")])
def test_two_matrices_interleave_and_their_columns_end_in_zeros(chip, call, dtype):
    s, whole = Script(chip), draw(dtype, 2, 45, 45)
    source = whole if call == "Nd2Nz" else whole.swapaxes(1, 2).copy()
    s(call, At(L1, dtype), s.put(source), 2, 16, 37, 45 * 45, 45, 32, 2, c0(dtype))
    rows = padded(whole[:, :16, :37].swapaxes(0, 1).reshape(32, 37), 16, c0(dtype))
    s("Load", At(L0B, dtype), At(L1, dtype), 0, rows.nbytes // 512, 1)
    as_right(s, rows.T)


def test_small_c0_packs_rows_of_four():
    s, x = Script(NEW), draw(F16, 63, 3)
    s("SmallC0", At(L1, F16), s.put(x), 63, 3)
    s("Load", At(L0A, F16), At(L1, F16), 0, 1, 1)
    as_left(s, padded(x, 64, 4).reshape(16, 16))


@pytest.mark.parametrize("dtype", [F16, F32], ids=str)
def test_a_vector_core_copies_to_nz_and_back(dtype):
    s, x = Script(NEW), draw(dtype, 20, 40)
    s("Nd2Nz", At(UB, dtype), s.put(x), 1, 20, 40, 0, 40, 20, 1, 1, core=1)
    expected = nz(x, rows=1)
    s("Copy", At(GM, dtype), At(UB, dtype), 1, expected.nbytes // 32, core=1)
    equal(s.run(dtype, expected.size), expected)

    s, x = Script(NEW), draw(dtype, 2, 16, 32)
    strips = np.concatenate([nz(each, 16) for each in x])
    s("Copy", At(UB, dtype), s.put(strips), 1, strips.nbytes // 32, core=1)
    s("Nz2Nd", At(GM, dtype), At(UB, dtype), 2, 5, 32, 2, 16, 64, 32, core=1)
    equal(s.run(dtype, 5, 64), np.hstack(x[:, :5]))


@pytest.mark.parametrize("call", ["Copy", "Nd2Nz"])
def test_ub_reaches_l1_after_a_flag(call):
    def script(flagged):
        s = Script(NEW)
        s("Copy", At(UB, F16), s.put(a), 1, 16, core=1)
        s(
            call,
            At(L1, F16),
            At(UB, F16),
            *((1, 16) if call == "Copy" else (1, 16, 16, 0, 16, 16, 1)),
            core=1,
        )
        for core in (1, 2) * flagged:
            s.set("Signal", core=core)
        if flagged:
            s.set("Await")
        s("Load", At(L0A, F16), At(L1, F16), 0, 1, 1)
        return s

    a = draw(F16, 16, 16)
    as_left(script(True), a)
    script(False).fault("core-race", "nothing orders them")


def test_l1_reaches_the_second_vector_cores_ub():
    s, x = Script(NEW), draw(F16, 3, 16)
    s("CopyL1ToUb", At(UB, F16), s.stage(x), 2, 1, 1, 0)
    s.set("Signal")
    for core in (1, 2):
        s.set("Await", core=core)
    s("Copy", At(GM, F16), At(UB, F16), 1, 2, core=2)
    equal(s.run(F16, 2, 16), x[::2])


def test_the_910b_fills_l1_and_copies_it_out():
    s = Script(OLD)
    s("Fill", At(L1, F16), NOWHERE, 1, 8, 0, 3)
    s("Fill", At(L1, F16), NOWHERE, 2, 1, 3, -2)
    s("Copy", At(GM, F16), At(L1, F16), 1, 8)
    equal(s.run(F16, 8, 16), np.repeat([[-2], [3], [3], [3]] * 2, 16, 1))


def test_a_tensor_may_lie_at_anothers_physical_address():
    s, x = Script(OLD), draw(F16, 3, 16)
    s("CopyByAddress", At(GM, F16), s.stage(x), 64)
    equal(s.run(F16, 16), x[2])


def test_the_910b_fills_l0_and_loads_it_from_global_memory():
    s, a = Script(OLD), draw(F32, 16, 24)
    s("Load", At(L0A, F32), s.put(zz(a)), 0, 3, 1)
    s("Fill", At(L0A, F32, 512), NOWHERE, 1, 1, 0, 5)
    a[:, 8:16] = 5
    as_left(s, a)


@CHIPS
def test_a_run_of_fractals_with_strides_backwards_and_transposed(chip):
    s, fractals = Script(chip), draw(F16, 7, 16, 16)
    s("Load", At(L1, F16), s.put(fractals), 6, 4, 2, 0, False, 1)
    s("Load", At(L0A, F16), At(L1, F16), 0, 2, 3, 1, True)
    s("Load", At(L0A, F16, 512), At(L1, F16), 1, 1, 1)
    as_left(s, np.hstack([fractals[6].T, fractals[4], fractals[0].T]))


@WIDTHS
@pytest.mark.parametrize("transpose", [False, True])
def test_a_block_of_fractals(dtype, transpose):
    s, x, width = Script(NEW), draw(dtype, 80, 160), c0(dtype)
    block = x[16:80, width : 5 * width]
    block = block.T if transpose else block
    s("LoadV2", At(L0A, dtype), s.stage(nz(x)), 1, 1, 4, 4, 5, len(block) // 16, transpose)
    as_left(s, block)


@WIDTHS
@CHIPS
def test_squares_transpose(chip, dtype):
    side = max(16, c0(dtype))
    s, squares = Script(chip), draw(dtype, 4, side, side)
    staged = s.stage(np.concatenate([zz(each) for each in squares]))
    # The halves of a square of floats lie in different strips.
    gaps = {I8: (1, 0), F16: (0, 0), F32: (0, 1)}[dtype]
    s("Transpose", At(L0B, dtype), staged, 1, 2, 2, *gaps)
    as_right(s, np.hstack(squares[1::2]))


def test_squares_whose_fractals_lie_apart():
    s, x = Script(NEW), draw(I8, 32, 64)
    s("TransposeV2", At(L0B, I8), s.stage(zz(x)), 0, 2, 1, 1, 0, 1)
    as_right(s, x)


class Image:
    """A feature map in L1, and its unfolded matrix."""

    def __init__(
        self, script, dtype, channels, pads=(2, 1, 1, 0), strides=(2, 1), dilations=(1, 2)
    ):
        x, width = draw(dtype, 9, 11, channels), c0(dtype)
        planes = [x[..., first : first + width] for first in range(0, channels, width)]
        self.at = script.stage(np.concatenate([plane.ravel() for plane in planes]))
        self.fields = lambda k, m, k0=0, m0=0, transpose=False: (
            *pads,
            9,
            11,
            channels,
            k,
            m,
            k0,
            m0,
            *strides,
            3,
            2,
            *dilations,
            transpose,
            3,
        )
        left, right, top, bottom = pads
        columns = []
        for plane in planes:
            whole = np.pad(plane, [(top, bottom), (left, right), (0, 0)], constant_values=3)
            windows = sliding_window_view(whole, (dilations[1] + 1, 2 * dilations[0] + 1), (0, 1))
            windows = windows[:: strides[1], :: strides[0], :, :: dilations[1], :: dilations[0]]
            columns.append(windows.transpose(0, 1, 3, 4, 2).reshape(-1, 6 * plane.shape[-1]))
        self.matrix = np.hstack(columns)


@CHIPS
@WIDTHS
@pytest.mark.parametrize("strides", [(2, 1), (1, 2)])
def test_img2col_to_l0a(chip, dtype, strides):
    s, width = Script(chip), c0(dtype)
    image = Image(s, dtype, 2 * width, strides=strides)
    block = image.matrix[5:, 2 * width :]
    s("Img2col", At(L0A, dtype), image.at, *image.fields(*block.shape[::-1], 2 * width, 5))
    as_left(s, block)


@pytest.mark.parametrize("channels", [4, 8, 20])
def test_img2col_of_a_narrow_last_plane(channels):
    s = Script(OLD)
    image = Image(s, F16, channels)
    s("Img2col", At(L0A, F16), image.at, *image.fields(*image.matrix.shape[::-1]))
    as_left(s, image.matrix)


@pytest.mark.parametrize(
    ("chip", "dtype"), [(OLD, F16), (OLD, F32), (NEW, I8), (NEW, F16), (NEW, F32)]
)
def test_img2col_transposes(chip, dtype):
    def loaded(position):
        s = Script(chip)
        image = Image(s, dtype, c0(dtype))
        block = image.matrix[12:, c0(dtype) :]
        fields = image.fields(*block.shape[::-1], c0(dtype), 12, position == L0A)
        s("Img2col", At(position, dtype), image.at, *fields)
        return s, block

    as_right(*loaded(L0B))
    s, block = loaded(L0A)
    b = draw(dtype, len(block), 16)
    s.right(b)
    equal(s.product(dtype, block.shape[1], 16, len(b), more=[chip == OLD]), times(block.T, b))


@CHIPS
@pytest.mark.parametrize("call", ["Img2colKept", "Img2colPro"])
@pytest.mark.parametrize("along_k", [False, True])
def test_img2col_with_registers_and_repeats(chip, call, along_k):
    s = Script(chip)
    image = Image(s, F16, 16)
    fields = image.fields(32, 16, 16, 0)
    s("SetMap", At(L1, F16), NOWHERE, *fields)
    s.set("SetRepeat", 3 if along_k else 2, 2, along_k)
    packed = (32 | 16 << 16 | 16 << 32, int.from_bytes(bytes(fields[11:17]), "little"))
    s(call, At(L0A, F16), image.at, *[0] * 6, *fields[6:18], 0, *packed)
    x = image.matrix
    as_left(s, np.hstack([x[:16, 16:48], x[:16, 64:]]) if along_k else x[np.r_[:16, 32:48], 16:48])


def test_img2col_with_a_stride_fills_a_matrix_in_parts():
    s = Script(NEW)
    image = Image(s, F16, 16)
    s.set("SetRepeat", 0, 1, 0, 2)
    for part in range(2):
        s("Img2colStrided", At(L0A, F16, 512 * part), image.at, *image.fields(48, 16, 0, 16 * part))
    as_left(s, image.matrix[:32, :48])


def test_img2col_wraps_at_a_boundary():
    s, x = Script(OLD), draw(F16, 64, 16)
    s("Copy", At(L1, F16), s.put(x), 1, 64)
    s.set("SetBoundary", 2048)
    s("Img2col", At(L0A, F16), At(L1, F16, 40 * 32), 0, 0, 0, 0, 1, 32, 16, 16, 32, 0, 0, *[1] * 6)
    as_left(s, np.roll(x, -40, 0)[:32])
