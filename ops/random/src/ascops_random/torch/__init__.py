"""A replacement for `torch.normal`."""

from ascops_random.torch._normal import normal

__all__ = ["normal"]
