"""Softmax, the norms and the filters against NumPy in float64."""

import functools

import numpy as np
import pytest

close = functools.partial(np.testing.assert_allclose, rtol=2e-5, atol=2e-6)
EPSILON = 0.01


class Rows:
    """Draws matrices whose padding would spoil any result."""

    def __init__(self, rows, columns):
        self.rows, self.columns, self.pitch = rows, columns, -(-columns // 16) * 16
        self.n = rows, columns, self.pitch
        self.size = rows * self.pitch
        self.random = np.random.default_rng(0)

    def draw(self, dtype="f4", rows=None):
        x = np.full((rows or self.rows, self.pitch), np.nan, dtype)
        x[:, : self.columns] = self.random.normal(1, 3, (len(x), self.columns))
        return x

    def valid(self, x):
        return x.reshape(-1, self.pitch)[:, : self.columns].astype("f8")

    def blocks(self, column):
        return np.repeat(column, 8).astype("f4")


@pytest.fixture(params=[(1, 1), (9, 27), (3, 601)], ids=str)
def m(request):
    return Rows(*request.param)


def softmax(x):
    most = x.max(1, keepdims=True)
    sums = np.exp(x - most).sum(1, keepdims=True)
    return np.exp(x - most) / sums, sums, most


def test_softmax(rig, m):
    x = m.draw()
    x[0, 1:2], x[1:2] = -np.inf, x[1:2] + 1000
    want, sums, most = softmax(m.valid(x))
    for name, rows in ("SoftMax", want), ("Log", np.log10(want)):
        y, z, w = rig(name, "f4", *m.n, a=x).results(y=m.size, z=8 * m.rows, w=8 * m.rows)
        close(m.valid(y), rows)
        close([z, w], [m.blocks(sums), m.blocks(most)])
    y = rig("Simple", "f4", *m.n, a=x, b=m.blocks(sums), c=m.blocks(most)).results(y=m.size)
    close(m.valid(y), want)
    if rig.chip != "cpu":
        close(m.valid(rig("Noted", "f4", *m.n, a=x).results(y=m.size)), want)
    x = np.nan_to_num(x)
    close(rig("InPlace", "f4", *m.n, a=x).results(a=m.size), softmax(x.astype("f8"))[0].ravel())


def test_softmax_of_half_with_float_statistics(rig, m):
    x, floats = m.draw("f2"), (8 * m.rows, "f4")
    y, z, _ = rig("SoftMax", "f2", *m.n, a=x).results(y=m.size, z=floats, w=floats)
    close(m.valid(y), softmax(m.valid(x))[0], rtol=5e-4)
    close(z, m.blocks(softmax(m.valid(x))[1]))


def test_the_gradient_of_softmax(rig, m):
    y, dy = m.draw() / m.columns, m.draw()
    sums = (m.valid(y) * m.valid(dy)).sum(1, keepdims=True)
    got = rig("Grad", "f4", *m.n, a=y, b=dy).results(y=m.size)
    close(m.valid(got), (m.valid(dy) - sums) * m.valid(y))
    close(rig("Front", "f4", *m.n, a=y, b=dy).results(y=8 * m.rows), m.blocks(sums))


def test_flash_softmax_in_two_parts_is_the_softmax_of_both(rig, m):
    a, b, blocks = m.draw(), m.draw(), 8 * m.rows
    _, sums, most = softmax(np.hstack([m.valid(a), m.valid(b)]))
    _, first_sums, first_most = softmax(m.valid(a))
    want = [sums, most, np.exp(first_most - most)]
    y, *got = rig("Flash", "f4", *m.n, a=a, b=b).results(y=m.size, z=blocks, w=blocks, d=blocks)
    close(m.valid(y), np.exp(m.valid(b) - most))
    close(got, list(map(m.blocks, want)))
    rig("Packed", "f4", *m.n, a=b, b=first_sums.astype("f4"), c=first_most.astype("f4"))
    _, *got = rig.results(y=m.size, b=m.rows, c=m.rows, z=m.rows, d=m.rows)
    close(got, np.squeeze([*want, m.valid(b).max(1, keepdims=True)], 2))


@pytest.mark.parametrize("wanted", [-np.inf, 7])
def test_rows_are_replaced_by_their_maximum(rig, m, wanted):
    x, most = m.draw(), np.where(np.arange(m.rows) % 2, 1, -np.inf)
    rig("Adjust", "f4", *m.n, np.float32(wanted).view("u4"), number=5, a=x, b=m.blocks(most))
    got, found = rig.results(a=m.size, z=1)
    np.testing.assert_array_equal(got, np.where((most == wanted)[:, None], 5, x).ravel())
    assert found == (wanted in most)


def standard(x):
    mean, variance = x.mean(1, keepdims=True), x.var(1, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean.ravel(), variance.ravel()


def test_norms(rig, m):
    given = {"a": m.draw(), "b": m.draw(rows=1), "c": m.draw(rows=1), "d": m.draw()}
    x, gamma, beta, gx = map(m.valid, given.values())
    for name, source in ("LayerNorm", x), ("DeepNorm", 2 * x + gx):
        rig(name, "f4", *m.n, number=EPSILON, **given)
        y, *statistics = rig.results(y=m.size, z=m.rows, w=m.rows)
        close(m.valid(y), standard(source)[0] * gamma + beta)
        close(statistics, standard(source)[1:])
    y = rig("RmsNorm", "f4", *m.n, number=EPSILON, **given).results(a=m.size)
    close(m.valid(y), x / np.sqrt((x * x).mean(1, keepdims=True) + EPSILON) * gamma)

    unit, mean, variance = standard(x)
    given |= {"d": mean.astype("f4"), "w": variance.astype("f4")}
    y, rstd = rig("Normalize", "f4", *m.n, number=EPSILON, **given).results(y=m.size, z=m.rows)
    close(m.valid(y), unit * gamma + beta)
    close(rstd, (variance + EPSILON) ** -0.5)


def test_batch_norm(rig):
    random = np.random.default_rng(0)
    x, (gamma, beta) = (random.normal(1, 3, shape).astype("f4") for shape in [(5, 608), (2, 5, 1)])
    rig("BatchNorm", "f4", 5, 608, 608, number=EPSILON, a=x, b=gamma, c=beta)
    y, *statistics = rig.results(y=x.size, z=608, w=608)
    unit, *want = standard(x.T.astype("f8"))
    close(y.reshape(x.shape), unit.T * gamma + beta)
    close(statistics, want)


def test_group_norm(rig):
    m = Rows(12, 27)
    x, (gamma, beta) = m.draw(), m.random.normal(0, 1, (2, 6, 1)).astype("f4")
    rig("GroupNorm", "f4", m.columns, m.pitch, number=EPSILON, a=x, b=gamma, c=beta)
    y, *statistics = rig.results(y=m.size, z=6, w=6)
    unit, *want = standard(m.valid(x).reshape(6, -1))
    close(m.valid(y).reshape(2, 6, -1), unit.reshape(2, 6, -1) * gamma + beta)
    close(statistics, want)


def test_one_row_may_have_its_statistics_anywhere(new_rig):
    x, ones = np.arange(8, dtype="f4"), np.ones(8, "f4")
    y, z = new_rig("OneRow", "f4", 1, 8, 8, number=1, a=x, b=ones, c=ones, d=x, w=x).results(
        y=8, z=2
    )
    close([*y, z[1]], [*(x - 2) / 2 + 1, 0.5])


def test_layer_norm_with_rstd(rig, m):
    x, gamma, floats = m.draw("f2"), m.draw(rows=1), (m.rows, "f4")
    rig("LayerNorm", "f2", *m.n, number=EPSILON, a=x, b=gamma)
    y, *statistics = rig.results(y=m.size, z=floats, w=floats)
    unit, mean, variance = standard(m.valid(x))
    close(m.valid(y), unit * m.valid(gamma), rtol=5e-4)
    close(statistics, [mean, (variance + EPSILON) ** -0.5])


def test_the_gradients_of_layer_norm(rig, m):
    given = {"a": m.draw(), "b": m.draw(rows=1), "d": m.draw()}
    x, gamma, dy = map(m.valid, given.values())
    unit, mean, variance = standard(x)
    rig(
        "LayerNormGrad",
        "f4",
        *m.n,
        number=EPSILON,
        z=mean.astype("f4"),
        w=variance.astype("f4"),
        **given,
    )
    dx, _, dgamma, dbeta = map(m.valid, rig.results(y=m.size, a=m.size, z=m.pitch, w=m.pitch))
    close([dgamma[0], dbeta[0]], [(dy * unit).sum(0), dy.sum(0)], atol=1e-5)
    step = m.random.normal(0, 1e-6, x.shape)
    change = ((standard(x + step)[0] - standard(x - step)[0]) * gamma * dy).sum(1) / 2
    close((dx * step).sum(1), change, rtol=1e-4, atol=1e-11)


@pytest.mark.parametrize(("length", "part"), [(96, 32), (101, 16), (2001, 608)])
def test_welford(rig, length, part):
    x = np.random.default_rng(0).normal(100, 3, length).astype("f2")
    zeros, floats = np.zeros(part, "f4"), {"b": (part, "f4"), "c": (part, "f4")}
    counts = np.bincount(np.arange(length) % part).astype("i4")
    for ddof, name in enumerate(["Welford"] + ["Counted"] * (rig.chip != "ascend910b")):
        rig(name, "f2", length, part, a=x, b=zeros, c=zeros, d=counts)
        mean, variance, *_ = rig.results(z=(1, "f4"), w=(1, "f4"), **floats)
        close([*mean, *variance], [x.astype("f8").mean(), x.astype("f8").var(ddof=ddof)])


@pytest.mark.parametrize(("columns", "pitch"), [(48, 48), (48, 64), (608, 76), (48, 32)])
def test_dropout_by_bytes_and_by_bits(rig, columns, pitch):
    random = np.random.default_rng(0)
    x = random.normal(0, 3, (3, columns)).astype("f2")
    mask = kept = random.integers(0, 2 if pitch >= columns else 256, (3, pitch), "u1")
    if pitch < columns:
        kept = np.unpackbits(mask, 1, bitorder="little")
    rig("DropOut", "f2", 3, columns, pitch, number=0.5, a=x, b=mask, dropped="b")
    np.testing.assert_array_equal(rig.results(y=x.size), (x * kept[:, :columns] * 2).ravel())


def test_select_by_bytes(rig):
    random = np.random.default_rng(0)
    x, mask = random.normal(0, 3, (3, 528)).astype("f2"), random.integers(-1, 2, (3, 544), "i4")
    got = rig("Select", "f2", 3, 528, 544, number=9, a=x, b=mask != 0).results(y=x.size)
    np.testing.assert_array_equal(got, np.where(mask[:, :528], 9, x).ravel())
    got = rig("NumberFirst", "f2", 3, 528, 544, number=9, a=x, b=mask, dropped="b").results(
        y=x.size
    )
    np.testing.assert_array_equal(got, np.where(mask[:, :528], x, 9).ravel())


def test_pad_and_unpad(rig, m):
    x = m.draw("f2")
    rows, room = x[:, : m.columns], m.pitch - m.columns
    for given, left in (rows, 2), (x, 0):
        rig("Pad", "f2", m.rows, m.columns, given.shape[1], left, room - left, a=given)
        want = np.pad(rows, ((0, 0), (left, room - left)), constant_values=321)
        np.testing.assert_array_equal(rig.results(y=m.size), want.ravel())
    np.testing.assert_array_equal(rig("UnPad", "f2", *m.n, a=x).results(y=rows.size), rows.ravel())
