"""The optimizers in two processes, against one process on the whole batch."""

import copy
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from torch.testing import assert_close

import ascops
from ascops_optim.torch import CAME, SGD, Adam, AdamW, KerasMomentum, RMSProp

OPTIMIZERS = {
    AdamW: {"amsgrad": True},
    Adam: {"weight_decay": 0.1},
    SGD: {"momentum": 0.9},
    RMSProp: {"momentum": 0.9},
    KerasMomentum: {"momentum": 0.9, "weight_decay": 0.1},
    CAME: {},
}


def trained(kind, wrap=None):
    """It resumes from a save half way. The last layer leaves one process an empty shard."""
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(6, 5), torch.nn.Tanh(), torch.nn.Linear(5, 1))
    data = torch.randn(2, 2, 8, 6)
    if wrap:
        model, data = wrap(model), data[:, :, dist.get_rank() :: 2]
    saved = None
    for batches in data:
        optimizer = kind(model.parameters(), lr=0.01, **OPTIMIZERS[kind])
        if saved:
            optimizer.load_state_dict(saved)
        for batch in batches:
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        saved = copy.deepcopy(optimizer.state_dict())
    return list(model.parameters())


def work(rank, folder):
    from torch.distributed.fsdp import fully_shard
    from torch.distributed.tensor import Replicate

    os.environ["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)  # Loopback.
    torch.set_num_threads(1)
    dist.init_process_group("gloo", Path(folder, "meeting").as_uri(), rank=rank, world_size=2)
    mesh = dist.init_device_mesh("cpu", (2,))

    def sharded(model):
        return fully_shard(model, mesh=mesh)

    for kind in OPTIMIZERS:
        alone = trained(kind)
        assert_close(trained(kind, torch.nn.parallel.DistributedDataParallel), alone)
        if kind is not CAME:
            assert_close([param.full_tensor() for param in trained(kind, sharded)], alone)
    with pytest.raises(ascops.ArgumentError, match=r"\[CAME\] .* it is a DTensor, as under FSDP2"):
        trained(CAME, sharded)
    param = trained(SGD, sharded)[0]
    param.grad = param.grad.redistribute(placements=[Replicate()])
    with pytest.raises(ascops.ArgumentError, match="must be distributed as its parameter is"):
        SGD([param]).step()
    dist.barrier()
    dist.destroy_process_group()


def test_ddp_and_fsdp2_reach_the_parameters_of_one_process(tmp_path):
    ranks = [subprocess.Popen([sys.executable, __file__, rank, tmp_path]) for rank in "01"]
    try:
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()


if __name__ == "__main__":
    work(int(sys.argv[1]), sys.argv[2])
