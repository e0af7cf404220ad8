"""Tools for writing, checking and measuring AscendC operators on a CPU."""
