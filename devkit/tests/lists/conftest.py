import importlib
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def accumulate(install):
    """The operator of list_ops/, with its kernel built for `cpu`."""
    install(Path(__file__).with_name("list_ops"), "accumulate")
    return importlib.import_module("list_ops.accumulate.definition").Accumulate()
