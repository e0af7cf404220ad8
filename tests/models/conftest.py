import pytest


@pytest.fixture(autouse=True)
def _examples(monkeypatch, request):
    monkeypatch.syspath_prepend(request.config.rootpath / "examples")
