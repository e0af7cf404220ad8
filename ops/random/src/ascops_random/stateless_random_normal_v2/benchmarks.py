from ascops import FLOATS
from ascops_devkit.bench import VECTORS, Benchmark, cases, small_calls
from ascops_random._shared.benchmarks import with_numbers


def scaled(times: int) -> Benchmark:
    return with_numbers((times << 24,), FLOATS[0])


CASES = {
    **cases(with_numbers, [(1 << 24,)], FLOATS[::2]),
    **cases(with_numbers, [(1 << 16,)], FLOATS[:1]),
}
SWEEP = {
    **cases(with_numbers, [(256,), *VECTORS]),
    **cases(with_numbers, [(256,), (32768,), (1 << 22,)], ["float64"]),
}
SWEEP |= small_calls(with_numbers, (None, 96))
