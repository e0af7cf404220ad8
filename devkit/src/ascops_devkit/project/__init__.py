"""Operator projects, as the vendor's tools lay them out: found, built and run where they lie."""

from ascops_devkit._errors import BuildError, HostBuildError, KernelBuildError
from ascops_devkit.project._declaration import ProjectAttr, Row
from ascops_devkit.project._layout import Project, find_projects
from ascops_devkit.project._operator import ProjectOperator, load_project

__all__ = [
    "BuildError",
    "HostBuildError",
    "KernelBuildError",
    "Project",
    "ProjectAttr",
    "ProjectOperator",
    "Row",
    "find_projects",
    "load_project",
]
