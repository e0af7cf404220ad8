import numpy as np

from ascops import Array
from ascops_random._shared.reference import seeded


def reference(x: Array, _: None, p: Array, seed: Array, offset: Array) -> tuple[Array, Array]:
    rate = float(p.item())
    kept = uniforms(x.size, seed, offset) > rate
    factors = kept[: x.size].reshape(x.shape) * (1 / (1 - rate) if rate < 1 else 0.0)
    return x.astype(np.float64) * factors, np.packbits(kept, bitorder="little")


def uniforms(size: int, seed: Array, offset: Array) -> Array:
    """One in (0, 1] for each bit of the mask. It draws all 32 bits; the kernel stops early."""
    words = (size + 127) // 128 * 4
    bits = np.zeros((words, 32), np.uint64)
    for block in range(8):
        for word in seeded(seed, offset[1:], words, first=block << 61).T:
            bits = 2 * bits + (word[:, None] >> np.arange(32, dtype=np.uint64)) % 2
    return np.asarray((bits.ravel() + 1) / 2**32)
