from ascops_devkit.testing import Case, Draw


def draw(d: Draw) -> Case:
    dtype = d.dtype()
    cols = d.size(edges=(512,))
    if d.platform.tile_elements <= d.platform.cores and d.chance():
        cols = d.platform.tile_elements * d.platform.cores  # The segments' sums fill a tile.
    rows = d.size(max(3, d.budget // cols), least=0, edges=(248,))
    row = d.shape(cols, most_rank=3)
    leading = () if rows == 1 and d.chance() else d.shape(rows, most_rank=5)
    scale = d.choice((2.0, 1e-3, 1e3))  # Squares that float16 cannot hold.
    x = d.floats((rows, cols), dtype, -scale, scale)
    if dtype != "float16" and d.chance(0.2):  # Squares that float32 cannot hold.
        x = (x * d.rng.choice((1, 1e30, 1e-30), (rows, 1))).astype(dtype)
    if d.chance(0.1):
        x[-1:] = 0
    gamma = d.floats(row, "float32" if d.chance() else dtype)
    return Case(x.reshape(leading + row), gamma, epsilon=d.choice((1e-6, 1e-5, 0.0, 0.5)))
