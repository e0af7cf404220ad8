"""The mutation run: breaks each kernel in small ways, and expects every break to be noticed."""
