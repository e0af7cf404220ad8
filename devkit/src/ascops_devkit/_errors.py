"""The errors that the devkit adds to the core's."""

from ascops import KernelError


class BuildError(KernelError):
    """Code does not compile or link. The message has the compiler's, and what ascops lacks."""


class HostBuildError(BuildError):
    """It is a project's definition, inference or tiling."""


class KernelBuildError(BuildError):
    """It is a kernel."""
