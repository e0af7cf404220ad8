import numpy as np

from ascops import Array
from ascops_random._shared.reference import is_below, seeded


def reference(
    x: Array, seed: Array, offset: Array, *, num_samples: int, from_weights: bool, replacement: bool
) -> tuple[Array]:
    rows = np.atleast_2d(x).astype(np.float32)
    blocks = seeded(seed, offset, len(rows) * num_samples).reshape(len(rows), num_samples, 4)
    if not from_weights:
        reached = is_below(blocks[..., :1], rows[:, None]) | (rows == rows[:, -1:])[:, None]
        y = reached.argmax(-1)
    elif replacement:
        y = _descend(rows, blocks)
    else:
        y = np.empty((len(rows), num_samples), np.int64)
        for sample in range(num_samples):
            y[:, sample] = _descend(rows, blocks[:, sample, None])[:, 0]
            rows[np.arange(len(rows)), y[:, sample]] = 0
    return (y.reshape(*x.shape[:-1], num_samples),)


def _descend(rows: Array, blocks: Array) -> Array:
    """In float32, whose roundings are part of the stream: a class has no tolerance."""
    depth = (rows.shape[1] - 1).bit_length()
    sums = [np.pad(rows, ((0, 0), (0, 2**depth - rows.shape[1])))]
    for _ in range(depth):
        sums.insert(0, sums[0][:, ::2] + sums[0][:, 1::2])
    node = np.zeros(blocks.shape[:2], np.int64)
    for level in range(depth):
        if level % 6 == 0:
            whole = np.take_along_axis(sums[level], node, 1)
            u = ((blocks[..., level // 6] // 256 + 1) / 2**24).astype(np.float32)
        left, right = (np.take_along_axis(sums[level + 1], 2 * node + i, 1) for i in (0, 1))
        turns = (right > 0) & ((u > left / whole) | (left == 0))
        u, node = np.where(turns, u - left / whole, u), 2 * node + turns
    return node
