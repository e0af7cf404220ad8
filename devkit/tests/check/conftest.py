import json
import shlex
from pathlib import Path

import pytest

from ascops._cli import main


@pytest.fixture
def zoo():
    return Path(__file__).parent / "zoo"


@pytest.fixture
def example():
    return Path(__file__).parents[3] / "examples" / "scale_rows"


@pytest.fixture
def check(capsys):
    """Gives the exit status of `ascops check`, and its reports by name."""

    def run(*arguments):
        status = main(["check", "--json", *map(str, arguments)])
        document = json.loads(capsys.readouterr().out)
        assert document["status"] == status
        return status, {each["name"]: each for each in document["reports"]}

    return run


@pytest.fixture
def repeat(check):
    """Runs a finding's command, which must run that case and find the same."""

    def run(finding):
        program, command, *arguments = shlex.split(finding["command"])
        assert (program, command) == ("ascops", "check")
        status, reports = check(*arguments)
        (report,) = reports.values()
        facts = ("kind", "case", "accesses", "command")
        assert [finding[n] for n in facts] in [[f[n] for n in facts] for f in report["findings"]]
        return status, report

    return run
