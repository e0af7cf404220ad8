"""Fine-tune SmolLM2-135M with CAME: stock with came-pytorch, then with our pieces swapped in."""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from pydoc_data.topics import topics

import came_pytorch
import torch
from language_model import load_model, load_tokenizer

import ascops.torch
import ascops_loss.torch
import ascops_optim.torch

RATE = 2e-5


def batches(steps, rows, length):
    """Tokens of the Python reference that comes with the interpreter."""
    text = "\n".join(topics[name] for name in sorted(topics))
    tokens = load_tokenizer()(text, return_tensors="pt", verbose=False).input_ids[0]
    return tokens[: steps * rows * (length + 1)].view(steps, rows, length + 1)


def next_token_loss(model, batch, cross_entropy):
    logits = model(batch[:, :-1], use_cache=False).logits
    return cross_entropy(logits.flatten(0, 1), batch[:, 1:].flatten())


def fine_tune(ours, data):
    model = load_model().train()
    if ours:
        ascops.torch.swap(model)
        cross_entropy, came = ascops_loss.torch.cross_entropy, ascops_optim.torch.CAME
    else:
        cross_entropy, came = torch.nn.functional.cross_entropy, came_pytorch.CAME
    optimizer = came(model.parameters(), lr=RATE)
    losses, times = [], []
    for batch in data:
        start = time.perf_counter()
        loss = next_token_loss(model, batch, cross_entropy)
        loss.backward()
        middle = time.perf_counter()
        optimizer.step()
        optimizer.zero_grad()
        end = time.perf_counter()
        losses.append(loss.item())
        times.append((end - start, end - middle))
    step, update = map(statistics.median, zip(*times[1:], strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    return {"losses": losses, "step": step, "optimizer": update, "peak": peak}


def compare(data):
    """Each side gets a new process, so that the peak memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return [pool.apply(fine_tune, (ours, data)) for ours in (False, True)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6, choices=range(2, 101), metavar="2..100")
    steps = parser.parse_args().steps
    stock, ours = compare(batches(steps, rows=2, length=128))
    for name, side in (("stock", stock), ("ascops", ours)):
        print(f"{name:6}  losses", *(f"{loss:.5f}" for loss in side["losses"]))
        print(
            f"        step {side['step']:.2f} s, of which the optimizer {side['optimizer']:.2f} s; "
            f"peak memory {side['peak'] / 2**20:,.0f} MiB"
        )
    print(f"stock's step time over ours: {stock['step'] / ours['step']:.2f}")
