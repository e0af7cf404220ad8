from pathlib import Path

import pytest

from ascops_devkit.project.host import Host

CODE = Path(__file__).parent / "code"


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spare")
    cell = "struct Cell { long value; operator long(); };"
    spare = {
        "mentions.cpp": "long Tripled(long); long Unused() { return Tripled(1); }\n#error unneeded",
        "tripled.cpp": "long Sum(long, long); long Tripled(long x) { return Sum(x, 2 * x); }",
        "sum.cpp": f"{cell} long Sum(long a, long b) {{ return Cell{{a}} + b; }}",
        "cell.cpp": f"{cell} using Alias = Cell; Alias::operator long() {{ return value; }}",
    }
    for name, text in spare.items():
        (folder / name).write_text(text)
    sources = [CODE / "callbacks.cpp", CODE / "definitions.cpp"]
    spare_sources = [folder / name for name in spare]
    host = Host(sources, [], {"SMALL": "513"}, spare_sources=spare_sources, seconds=0.1)
    yield host
    host.close()
