"""Fine-tune SmolLM2-135M in two processes under DDP, and in one process on the whole batch."""

import os
import socket
import tempfile
from pathlib import Path

import torch
import torch.distributed as dist
from fine_tune import RATE, batches, next_token_loss
from language_model import load_model
from torch.nn.parallel import DistributedDataParallel

from ascops.torch import swap
from ascops_loss.torch import cross_entropy
from ascops_optim.torch import CAME

PROCESSES = 2


def swapped_model():
    model = load_model()
    swap(model)
    return model


def train(model, data):
    optimizer = CAME(model.train().parameters(), lr=RATE)
    for batch in data:
        next_token_loss(model, batch, cross_entropy).backward()
        optimizer.step()
        optimizer.zero_grad()
    return flat(model)


def flat(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach()


def work(rank, folder, data):
    os.environ["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)  # Loopback.
    torch.set_num_threads(max(torch.get_num_threads() // PROCESSES, 1))
    meeting = (folder / "rendezvous").as_uri()
    dist.init_process_group("gloo", meeting, rank=rank, world_size=PROCESSES)
    model = DistributedDataParallel(swapped_model())
    torch.save(train(model, data[:, rank::PROCESSES]), folder / f"{rank}.pt")
    dist.destroy_process_group()


def compare():
    """The parameters at the start, after one process's training, and after each rank's."""
    data = batches(steps=3, rows=4, length=32)
    model = swapped_model()
    start, alone = flat(model), train(model, data)
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(work, (Path(folder), data), nprocs=PROCESSES)
        return start, alone, [torch.load(Path(folder, f"{rank}.pt")) for rank in range(PROCESSES)]


if __name__ == "__main__":
    start, alone, ranks = compare()
    print(f"training moved the parameters by {torch.dist(alone, start):.2e}")
    for rank, parameters in enumerate(ranks):
        print(f"rank {rank} ended {torch.dist(parameters, alone):.2e} from the single process")
