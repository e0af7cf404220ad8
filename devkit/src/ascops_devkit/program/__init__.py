"""Runs a whole program, with its `main`, and checks each kernel that it launches."""

from ascops_devkit.program._check import ProgramRun, check_program

__all__ = ["ProgramRun", "check_program"]
