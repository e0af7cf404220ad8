"""The guard behind `test_every_built_entry_is_checked` can fail."""

import pytest

import ascops
from ascops_devkit.testing import _entries


def test_a_built_entry_that_no_case_launches_fails(monkeypatch):
    monkeypatch.setattr(_entries, "_MOST_DRAWS", 20)
    without_rms_prop = _entries.built_entries([ascops.get("InplaceApplyKerasMomentum")], True)
    entries = {entry.name: entry for entry in without_rms_prop}
    entries["inplace_apply_keras_momentum<float>"].check()
    with pytest.raises(AssertionError, match="rms_prop<float> is built, but no generated case"):
        entries["inplace_apply_rms_prop<float>"].check()
