"""The checker's half of acl/checked_card.cpp: it runs launches, and makes findings of notes."""

import dataclasses
import mmap
import os
import signal
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascops import ArgumentError, Launch
from ascops_devkit._memory import Buffer, Memory, Role
from ascops_devkit.checker._findings import Access, Finding, Line
from ascops_devkit.checker._lines import lines_of
from ascops_devkit.checker._run import Step, examine
from ascops_devkit.program._build import Built

Message = Mapping[str, Any]


class Card:
    def __init__(self, built: Built, memory_file: int) -> None:
        self._built, self._file = built, memory_file
        self._lines: dict[int, list[Line]] = {}
        # By allocation, how kernels left undefined values in it, to tell if the host gets them.
        self._undefined: dict[int, list[Finding]] = {}
        self.launches: list[str] = []
        self.findings: list[Finding] = []

    def launch(self, message: Message) -> bool:
        """Whether the kernel ran to its end."""
        kernel = self._built.kernels[message["kernel"]]
        self.launches.append(kernel.program.entry)
        arguments = [bytes.fromhex(each) for each in message["arguments"]]
        parameters = kernel.compiled.parameters[1:]  # After the LaunchShape.
        if list(map(len, arguments)) != [each.nbytes for each in parameters]:
            self._add(
                "parameter",
                f"the arguments of {kernel.program.entry} differ in size between host and device",
                "__NPU_ARCH__ is not defined in host code: keep it out of the parameters' types",
                Access("the launch", self._where(message["site"])),
            )
            return False
        pointers = {
            f"argument {number}": int.from_bytes(value, "little")
            for number, (value, each) in enumerate(zip(arguments, parameters, strict=True), 1)
            if each.is_pointer and any(value)
        }
        memory, allocations = Memory(padded=True), {}
        for number, allocation in enumerate(message["memory"], 1):
            address, nbytes, place, _ = allocation
            own = [name for name, at in pointers.items() if 0 <= at - address <= nbytes]
            starts = [pointers.pop(name) == address for name in own]
            name = f"allocation {number}"
            if own:
                name = own[0] if starts == [True] else f"the allocation behind {own[0]}"
            both = np.frombuffer(mmap.mmap(self._file, 2 * nbytes, offset=place), np.uint8)
            data, state = both[:nbytes], both[nbytes:]
            memory.buffers.append(
                Buffer(name, Role.UPDATED, nbytes, data, None, (), address, state)
            )
            allocations[name] = allocation

        shape = np.array(message["shape"], np.uint32)
        launch = Launch(kernel.program, (), None, int(shape[:3].prod()))
        step = Step(launch, kernel.compiled, [shape.tobytes(), *arguments])
        try:
            findings, finished = examine(self._built.platform, memory, step)
        except (ArgumentError, MemoryError) as error:  # The run does not fit in this machine.
            access = Access("the launch", self._where(message["site"]))
            self._add("unsupported", str(error), "run the program on less data", access)
            return False
        for finding in findings:
            allocation = allocations.get(finding.buffer or "")
            finding = self._placed(finding, message["site"], allocation, list(pointers))
            if allocation and finding.is_warning and finding.kind == "undefined-value":
                self._undefined.setdefault(allocation[0], []).append(finding)
            else:
                self.findings.append(finding)
        return finished

    def note(self, message: Message) -> None:
        accesses = [Access(a, self._where(s)) for a, s in message["parties"]]
        allocation = message["allocation"]
        finding = Finding(
            message["kind"],
            message["message"],
            message["fix"],
            tuple(accesses),
            allocation and "a device allocation",
            self._where(allocation[3]) if allocation else (),
            allocation and range(*message["bytes"]),
            is_warning=bool(message["warning"]),
        )
        causes = self._undefined.get(allocation[0]) if finding.kind == "undefined-value" else None
        for cause in causes or ():
            whole = (*cause.accesses, *accesses)
            self.findings.append(dataclasses.replace(cause, accesses=whole))
        if not causes:
            self.findings.append(finding)

    def crash(self, number: int, site: Sequence[int], *, on_device: bool = False) -> None:
        access = Access("the host crashes", self._where(site))
        if on_device:
            fix = "only a kernel can reach it: copy it with aclrtMemcpy"
            self._add("crash", "host code reads or writes device memory", fix, access)
        else:
            fix = "mend the host code; docs/programs.md tells how to follow it in gdb"
            self._add("crash", f"the program crashed: {signal.strsignal(number)}", fix, access)

    def hang(self, seconds: float, site: Sequence[int], *, in_kernel: bool) -> None:
        action = "the launch is running" if in_kernel else "the host is running"
        what = self.launches[-1] if in_kernel else "the program"
        self._add(
            "hang",
            f"{what} had not ended after {seconds:g} s",
            "mend the loop's condition, or allow more time with --timeout",
            Access(action, self._where(site)),
        )

    def _add(self, kind: str, message: str, fix: str, access: Access) -> None:
        self.findings.append(Finding(kind, message, fix, (access,)))

    def _placed(
        self, finding: Finding, site: Sequence[int], allocation: Any, strays: Sequence[str]
    ) -> Finding:
        """With the lines of its launch and of its aclrtMalloc."""
        launch = self._where(site)[:1]
        accesses = [dataclasses.replace(a, lines=a.lines + launch) for a in finding.accesses[-1:]]
        finding = dataclasses.replace(finding, accesses=(*finding.accesses[:-1], *accesses))
        if allocation:
            return dataclasses.replace(finding, buffer_lines=self._where(allocation[3]))
        if finding.kind == "out-of-buffer" and not finding.buffer and strays:
            fix = f"{strays[0]} is not device memory: it is the host's, or is already freed"
            return dataclasses.replace(finding, fix=fix)
        return finding

    def _where(self, site: Sequence[int]) -> tuple[Line, ...]:
        # The executable lies low, and libraries high.
        own = [address for address in site if 0 < address < 1 << 32]
        if new := set(own) - self._lines.keys():
            self._lines |= lines_of(self._built.host, new)
        lines = [line for address in own for line in self._lines[address]]
        return tuple(line for line in lines if f"{os.sep}c++{os.sep}" not in line.file)
