import pytest

from ascops_devkit import Kernel


@pytest.fixture
def write_kernel(tmp_path, monkeypatch):
    """Makes a Kernel of `void run(...)`. Its path is new each time, so its cache is too."""
    monkeypatch.setenv("ASCOPS_CACHE_DIR", str(tmp_path / "cache"))

    def write(code, **options):
        (tmp_path / "run.cpp").write_text(code)
        return Kernel(tmp_path / "run.cpp", **options)

    return write
