from ascops import Array

def fill(
    y: Array, key: int, counter: tuple[int, int], mean: float | Array, stdev: float | Array, /
) -> None: ...
