import pytest

from ascops_devkit.testing import unreached_variants

pytestmark = pytest.mark.generated("ascops_loss")


def test_generated_cases(share):
    report = share.run()
    assert report.passed, str(report)


def test_cases_reach_every_variant(operator):
    # 64-bit offsets need 2^31 elements: test_offsets.py has them.
    assert set(unreached_variants(operator)) <= {"offsets_64"}


def test_every_built_entry_is_checked(entry):
    entry.check()
