"""A package with one operator on lists of tensors."""
