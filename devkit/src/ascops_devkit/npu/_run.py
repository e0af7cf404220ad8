"""Runs a plan on the card: copy in, launch, wait, copy back."""

from contextlib import ExitStack
from ctypes import c_uint32, c_void_p
from typing import Any

import numpy as np

from ascops import Plan
from ascops_devkit._memory import Memory, Role
from ascops_devkit.npu._card import Card


class Runner:
    def __init__(self, card: Card, plan: Plan) -> None:
        self._card, self._plan = card, plan
        self._kernels = [card.toolkit.kernel(each, plan.platform.arch) for each in plan.launches]

    def __call__(self, arrays: tuple[Any, ...]) -> None:
        card, (memory, pointers) = self._card, Memory.of_plan(self._plan, arrays)
        with card.stream() as stream, ExitStack() as allocations:
            addresses = [
                allocations.enter_context(card.memory(each.nbytes)) if each.nbytes else c_void_p()
                for each in memory.buffers
            ]
            for each in memory.buffers:
                if each.members and each.data is not None:
                    own = [addresses[index].value or 0 for index in each.members]
                    each.data.view(np.uint64)[-len(own) :] = own
            placed = [
                (each.role, each.data, address)
                for each, address in zip(memory.buffers, addresses, strict=True)
                if each.data is not None and each.nbytes
            ]
            for role, data, address in placed:
                if role != Role.OUTPUT:
                    card.copy(address, data, to_device=True)
            try:
                self._launch(
                    stream, [[None if i is None else addresses[i] for i in own] for own in pointers]
                )
            finally:  # Even after Ctrl-C, memory is not freed under a running kernel.
                card.synchronize(stream)
            results = []
            for role, data, address in placed:
                if role != Role.INPUT:
                    results.append((data, np.empty_like(data)))
                    card.copy(address, results[-1][1], to_device=False)
        # Only now, so that a failure leaves every array as it was.
        for data, result in results:
            data[...] = result

    def _launch(self, stream: c_void_p, pointers: list[list[c_void_p | None]]) -> None:
        for launch, library, own in zip(self._plan.launches, self._kernels, pointers, strict=True):
            buffers = (c_void_p * len(own))(*own)
            # SIMT's data cache takes the UB that a kernel does not declare.
            ub_bytes = c_uint32((launch.threads and launch.ub_bytes) or 0)
            with self._card.launching(launch.kernel):
                library.ascops_launch(
                    c_uint32(launch.cores), ub_bytes, stream, buffers, bytes(launch.tiling or b"")
                )
