"""The checker: runs kernels on a model of a chip, and reports what would go wrong on one."""
