"""The stream in NumPy, for the operators' references."""

import math

import numpy as np

from ascops import Array

_WORD = 0xFFFFFFFF


def philox(key: Array, counter: Array, blocks: int) -> Array:
    """The words of the first `blocks` blocks, a row for each."""
    low = counter[0] + np.arange(blocks, dtype=np.uint64)
    high = counter[1] + (low < counter[0]).astype(np.uint64)
    c0, c1, c2, c3 = low & _WORD, low >> 32, high & _WORD, high >> 32
    k1, k0 = divmod(key.item(), 1 << 32)
    for _ in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q & _WORD, (p >> 32) ^ c3 ^ k1, p & _WORD
        k0, k1 = (k0 + 0x9E3779B9) & _WORD, (k1 + 0xBB67AE85) & _WORD
    return np.stack([c0, c1, c2, c3], axis=-1)


def standard_normals(shape: Array, key: Array, counter: Array) -> Array:
    size = math.prod(shape.tolist())
    uniform = philox(key, counter, (size + 3) // 4).reshape(-1, 2) % 2**23 / 2**23
    radius = np.sqrt(-2 * np.log(np.maximum(uniform[:, :1], 1e-7)))
    angle = 2 * np.pi * uniform[:, 1:]
    pairs: Array = radius * np.hstack([np.sin(angle), np.cos(angle)])
    return pairs.ravel()[:size].reshape(shape.tolist())


def seeded(seed: Array, offset: Array, blocks: int, first: int = 0) -> Array:
    """`philox` for the operators that take a seed and an offset, from block `first` on."""
    key, high = (np.uint64(each.item() % 2**64) for each in (seed, offset))
    return philox(np.array(key), np.array([first, high], np.uint64), blocks)


def is_below(words: Array, p: Array) -> Array:
    """The high 31 bits of a word make a uniform in (0, 1]."""
    return np.asarray((words // 2 + 1) / 2**31 <= p.astype(np.float64))
