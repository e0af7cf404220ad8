"""`ascops new`: a working operator, or a whole plugin, to start from."""
