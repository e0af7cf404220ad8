import pytest

from ascops_devkit.testing import unreached_variants
from ascops_optim.rms_prop.definition import RMS_PROP_STEP

pytestmark = pytest.mark.generated("ascops_optim", RMS_PROP_STEP)


def test_generated_cases(share):
    report = share.run()
    assert report.passed, str(report)


def test_cases_reach_every_variant(operator):
    assert unreached_variants(operator) == []


def test_every_built_entry_is_checked(entry):
    entry.check()
