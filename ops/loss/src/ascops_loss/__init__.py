"""Loss operators, as functions of NumPy arrays."""
