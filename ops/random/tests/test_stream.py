"""Known answers. The normals are those of tf.raw_ops.StatelessRandomNormalV2 in TensorFlow 2.22."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_random import normal
from ascops_random._shared.reference import philox

V2 = ascops.get("StatelessRandomNormalV2")
TOP = 2**64 - 1
KEY = 0x0123456789ABCDEF

# Key, counter and block; then the block's words and its normals.
BLOCKS = {
    (0, (0, 0), 0): "6627e8d5 e169c58d bc57ac4c 9b00dbd8 -1.3544159 0.7045491 0.0366619 0.8691880",
    (0, (0, 0), 1): "f8e4cca4 5cb200db b1a574eb 097eff67 0.4384227 -0.5343984 -0.0771026 1.5658046",
    (42, (0, 0), 0): "9ceaf053 77f5493b 12bf50ad 5742b3d7 "
    "-0.3010157 0.5185916 -0.1569398 -1.1760874",
    (42, (0, 4), 0): "28011911 bdfc4053 13991393 2e8c1e89 -0.5644900 3.0329170 1.0119121 1.4954046",
    (KEY, (TOP, 7), 0): "d8f2cea1 effe4af4 c8f46167 b27e7792 "
    "-0.0390419 0.4647890 -0.0327972 0.4350348",
    (KEY, (TOP, 7), 1): "90740ddf 05bcc659 5409f86c 1f676bc2 "
    "0.0697878 -0.4371222 -2.1111298 0.8049533",
}
FAR = [0, 1, 999_999, 1_000_002]


def test_words_are_exact(tmp_path):
    tests = Path(__file__).parent
    program = tmp_path / "philox"
    includes = [f"-I{tests.parent / folder}" for folder in ("sdk/include", "src/ascops_random")]
    subprocess.run(
        ["c++", "-std=c++17", *includes, tests / "philox.cpp", "-o", program], check=True
    )
    for (key, (low, high), block), answer in BLOCKS.items():
        words = answer.split()[:4]
        counter = [(high << 64) + low + block >> 32 * i & 0xFFFFFFFF for i in range(4)]
        printed = subprocess.check_output([program, *map(str, [key, *counter])], text=True)
        assert printed.split() == 2 * words
        reference = philox(np.uint64([key]), np.uint64([low, high]), 2)[block]
        assert [f"{word:08x}" for word in reference] == words


def test_first_normals(isa):
    for (key, counter, block), answer in BLOCKS.items():
        for route in (V2, V2.reference):
            (y,) = route([2, 4], key, counter, 1)
            np.testing.assert_allclose(y[block], np.float64(answer.split()[4:]), rtol=0, atol=2e-6)


@pytest.mark.parametrize(
    ("key", "counter", "expected"),
    [
        (2026, [0, 9], [1.2683123, -1.0520027, -0.0741382, -0.3065741]),
        (TOP, [2**32 - 1000, TOP], [-0.5007853, 1.0924577, 0.2008625, 1.1337937]),
        (7, [2**64 - 2500, TOP], [1.1204047, -0.5563030, 1.2463863, -0.8701326]),
    ],
    ids=["plain", "first word carries", "whole counter wraps"],
)
def test_far_into_the_stream(isa, key, counter, expected):
    (y,) = V2([FAR[-1] + 1], key, counter, 1)
    np.testing.assert_allclose(y[FAR], expected, rtol=0, atol=2e-6)


def test_float64_is_a_stream_of_its_own():
    first = [-0.231725780540544, 0.8407456363503356, -0.21408206286519033, 0.824710067490499]
    np.testing.assert_allclose(normal(size=4, seed=42, dtype="float64"), first, rtol=1e-14)
    far = [2.2582678486266143, -0.7692279608681201, -0.030201580774440982, 0.8801581666778646]
    y = normal(size=FAR[-1] + 1, seed=2026, offset=9, dtype="float64")
    np.testing.assert_allclose(y[FAR], far, rtol=1e-14)


def test_float64_is_within_a_few_roundings_of_its_formula():
    words = philox(np.uint64([KEY]), np.uint64([0, 3]), 500_001)
    u, v = ((words[:, 0::2] % 2**20 << 32 | words[:, 1::2]) / 2**52).T
    radius, angle = np.sqrt(-2 * np.log(np.maximum(u, 1e-7))), 2 * np.pi * v
    expected = np.stack([radius * np.sin(angle), radius * np.cos(angle)], 1).ravel()[:-1]
    y = normal(size=expected.size, seed=KEY, offset=3, dtype="float64")
    np.testing.assert_allclose(y, expected, rtol=1e-15)


def test_a_uniform_of_zero_meets_the_floor(isa):
    key, counter = np.uint64([0]), np.uint64([4_136_581, 0])
    assert philox(key, counter, 1)[0, 0] % 2**23 == 0
    (y,) = V2([2], key, counter, 1)
    assert np.hypot(*y) == pytest.approx(np.sqrt(-2 * np.log(1e-7)), abs=1e-5)


@pytest.mark.tensorflow
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_against_tensorflow_itself(dtype):
    import tensorflow as tf

    key, counter = tf.constant([KEY], tf.uint64), tf.constant([0, TOP], tf.uint64)
    expected = tf.raw_ops.StatelessRandomNormalV2(
        shape=[1001, 999], key=key, counter=counter, alg=1, dtype=dtype
    )
    y = normal(size=(1001, 999), seed=KEY, offset=TOP, dtype=dtype)
    np.testing.assert_allclose(y, expected, rtol=0, atol=1e-5 if dtype == "float32" else 1e-14)
