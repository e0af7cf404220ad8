"""A package with one operator that makes sums over channels."""
