"""What the devkit adds to ascops. Every process that looks an operator up imports this file."""

import ascops
from ascops_devkit.checker._backend import CheckedBackend
from ascops_devkit.npu._backend import NpuBackend

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_backends() -> list[ascops.Backend]:
    return [CheckedBackend(), NpuBackend()]


@ascops.hookimpl
def ascops_commands() -> list[ascops.Command]:
    return [
        ascops.Command(
            "check",
            "run an AscendC operator project, or a whole program, under the checker",
            "ascops_devkit.check._command",
        ),
        ascops.Command(
            "verify",
            "judge operators on generated cases, or on a table of cases",
            "ascops_devkit.testing._command",
        ),
        ascops.Command(
            "bench",
            "time operators beside a copy of the same bytes and every installed peer",
            "ascops_devkit.bench._command",
        ),
        ascops.Command(
            "trace",
            "model how an operator would use a chip's pipes and cores, and draw its timeline",
            "ascops_devkit.trace._command",
        ),
        ascops.Command(
            "new",
            "write a working operator to start from, in a package or as a new plugin",
            "ascops_devkit.scaffold._command",
        ),
    ]
