import numpy as np

from ascops import Array
from ascops_random._shared.reference import seeded


def reference(x: Array, _: None, p: Array, seed: Array, offset: Array) -> tuple[Array, Array]:
    """It draws all 32 bits of every uniform, where the kernel stops at the first that decides."""
    words, rate = (x.size + 127) // 128 * 4, float(p.item())
    uniforms = np.zeros((words, 32), np.uint64)
    for block in range(8):
        for word in seeded(seed, offset[1:], words, first=block << 61).T:
            uniforms = 2 * uniforms + (word[:, None] >> np.arange(32, dtype=np.uint64)) % 2
    kept = (uniforms.ravel() + 1) / 2**32 > rate
    factors = kept[: x.size].reshape(x.shape) * (1 / (1 - rate) if rate < 1 else 0.0)
    return x.astype(np.float64) * factors, np.packbits(kept, bitorder="little")
