"""Time our RMSNorm and LayerNorm layers beside PyTorch's. Run it on an otherwise idle machine."""

import statistics
import timeit
from functools import partial

import torch

from ascops_norm.torch import LayerNorm, RMSNorm

WIDTH = 4096


def race(title, runs, calls):
    """The contenders take turns, so that a slow spell of the machine hits them all."""
    times = {name: [] for name in runs}
    for _ in range(9):
        for name, run in runs.items():
            run()  # Untimed: the first one compiles.
            times[name].append(timeit.timeit(run, number=calls) / calls)
    medians = {name: statistics.median(each) for name, each in times.items()}
    print(title)
    for name, seconds in medians.items():
        print(f"  {name:14} {seconds * 1e6:10,.1f} us  {seconds / medians['ascops']:5.2f} x ours")


def both_ways(layer, x, dy):
    return torch.autograd.grad(layer(x), (x, layer.weight), dy)


if __name__ == "__main__":
    for dtype in (torch.float32, torch.bfloat16):
        stock, ours = (kind(WIDTH, 1e-6, dtype=dtype) for kind in (torch.nn.RMSNorm, RMSNorm))
        x, dy = torch.randn(2, 4096, WIDTH).to(dtype)
        layers = {"ascops": ours, "torch.compile": torch.compile(stock, dynamic=False)}
        runs = {name: partial(both_ways, f, x.requires_grad_(), dy) for name, f in layers.items()}
        torch.testing.assert_close(*(run()[0] for run in runs.values()))
        race(f"forward and backward, 4096 x {WIDTH} {dtype}", runs, calls=2)
        with torch.no_grad():
            row = torch.randn(1, WIDTH, dtype=dtype)
            runs = {"ascops": partial(ours, row), "torch": partial(stock, row)}
            race(f"without gradients, 1 x {WIDTH} {dtype}", runs, calls=500)
    with torch.no_grad():
        x, layers = torch.randn(512, 768), {"ascops": LayerNorm, "torch": torch.nn.LayerNorm}
        runs = {name: partial(kind(768), x) for name, kind in layers.items()}
        race("layer norm without gradients, 512 x 768", runs, calls=200)
