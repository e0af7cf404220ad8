import pytest

import ascops
from ascops_devkit import CheckedBackend

PLACES = [("cpu", "host"), *(("checked", each) for each in ("host", "ascend910b", "ascend950"))]


@pytest.fixture(params=PLACES, ids="-".join)
def place(request):
    backend, platform = request.param
    with ascops.using(CheckedBackend(strict=True) if backend == "checked" else backend, platform):
        yield ascops.platform(platform)
