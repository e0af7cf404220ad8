"""A package with one operator that uses every kind of term and array."""
