"""Where a kernel's time would go on a chip, by a model that is not calibrated against hardware."""

from ascops_devkit.trace._costs import Costs
from ascops_devkit.trace._timeline import trace

__all__ = ["Costs", "trace"]
