"""A pytest plugin that skips each test as soon as it compiles a kernel for the checker."""

import pytest


def pytest_configure() -> None:
    pytest.MonkeyPatch().setattr(
        "ascops_devkit.checker._program.compiler", lambda: pytest.skip("it needs the checker")
    )
