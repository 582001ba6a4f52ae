"""Real adults, uploaded and reviewed as an examiner would, against model-made labels."""

import pytest

from tests.browser import steps
from tests.ml import real


@pytest.mark.parametrize(("file", "task"), real.NAMES)
def test_the_dashboard_agrees_with_the_labels(session_page, shared_data, labels, file, task):
    case = real.case(labels, file, task)
    steps.upload(session_page, task, shared_data / "video" / file, case.cues_csv or None)
    steps.open_uploaded(session_page)
    stored = steps.stored_recording(session_page)
    case.check(stored)
    shown = steps.region(session_page, "Scores").locator(".main-score").inner_text()
    assert float(shown) == pytest.approx(stored["scores"][stored["task"]["measures"][0]["name"]], abs=0.05)
