"""A package with one operator that slides a window without weights."""
