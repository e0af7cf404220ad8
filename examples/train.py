"""Train a real model for some steps: stock, then with our layers, loss and optimizer."""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from pydoc_data.topics import topics

import torch
import transformers
from resnet import images

import ascops.torch
import ascops_loss.torch
import ascops_norm.torch
import ascops_optim.torch

MODELS = {
    "gpt2": (transformers.AutoModelForCausalLM, "openai-community/gpt2"),
    "bert": (transformers.AutoModelForMaskedLM, "google-bert/bert-base-uncased"),
    "smollm2": (transformers.AutoModelForCausalLM, "HuggingFaceTB/SmolLM2-135M"),
    "resnet": (transformers.AutoModelForImageClassification, "microsoft/resnet-18"),
}


def load_model(name, dropout):
    kind, checkpoint = MODELS[name]
    config = transformers.AutoConfig.from_pretrained(checkpoint)
    if not dropout:
        rates = [key for key, value in config.to_dict().items() if "drop" in key and value]
        config.update(dict.fromkeys(rates, 0.0))
    return kind.from_pretrained(checkpoint, config=config, dtype=torch.float32).train()


def batches(name, steps, length):
    """Inputs and targets. The text is the Python reference that comes with the interpreter."""
    if name == "resnet":
        return [(images().roll(step, 0), torch.arange(4).roll(step)) for step in range(steps)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[name][1])
    text = "\n".join(topics[topic] for topic in sorted(topics))[:200_000]
    tokens = tokenizer(text, return_tensors="pt", verbose=False).input_ids[0]
    rows = tokens[: steps * 2 * (length + 1)].view(steps, 2, length + 1)
    if name != "bert":
        return [(each[:, :-1], each[:, 1:]) for each in rows]
    masked = torch.arange(length + 1) % 6 == 3
    return [(x.masked_fill(masked, tokenizer.mask_token_id), x.where(masked, -100)) for x in rows]


class Trainer:
    def __init__(self, name, ours, dropout):
        self.model = load_model(name, dropout)
        if ours:
            ascops.torch.swap(self.model, slower=True)  # Every convolution too.
        self.loss = (ascops_loss.torch if ours else torch.nn.functional).cross_entropy
        self.clip = (ascops_norm.torch if ours else torch.nn.utils).clip_grad_norm_
        optim, parameters = ascops_optim.torch if ours else torch.optim, self.model.parameters()
        if name == "resnet":
            self.optimizer = optim.SGD(parameters, lr=1e-2, momentum=0.9, weight_decay=1e-4)
        else:
            self.optimizer = optim.AdamW(parameters, lr=2e-5)

    def step(self, x, target):
        loss = self.loss(self.model(x).logits.flatten(0, -2), target.flatten())
        loss.backward()
        self.clip(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item()


def train(name, ours, dropout, data):
    trainer, losses, times = Trainer(name, ours, dropout), [], []
    for batch in data:
        start = time.perf_counter()
        losses.append(trainer.step(*batch))
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    return {"losses": losses, "step": statistics.median(times[1:]), "peak": peak}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--steps", type=int, default=6, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--dropout", action="store_true", help="keep it on; the losses then differ")
    args = parser.parse_args()
    data = batches(args.model, args.steps, length=128)
    # Each side gets a new process, so that the peak memory is its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        stock, ours = (
            pool.apply(train, (args.model, side, args.dropout, data)) for side in (False, True)
        )
    for name, side in (("stock", stock), ("ascops", ours)):
        print(f"{name:6}  losses", *(f"{loss:.5f}" for loss in side["losses"]))
        print(f"        step {side['step']:.2f} s; peak memory {side['peak'] / 2**20:,.0f} MiB")
    print(f"stock's step time over ours: {stock['step'] / ours['step']:.2f}")
