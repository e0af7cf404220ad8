"""A package with one operator that takes every way through the row driver."""
