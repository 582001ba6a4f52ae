"""The accuracy benchmark's checks on real videos and motion capture."""

import pytest

from benchmarks.accuracy.checks import Data, checks_of, subjects


@pytest.mark.parametrize("subject", subjects())
def test_results_agree_with_the_labels(subject, shared_data):
    checks = list(checks_of(subject, Data(shared_data)))
    assert checks
    assert [check for check in checks if not check.ok] == []
