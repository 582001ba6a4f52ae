import codecs
import datetime
import re
from pathlib import Path

import pytest
from django.urls import reverse

from kinescore.assessments.services import open_session
from kinescore.reports import rows
from kinescore.reports.columns import SCORE_COLUMNS
from kinescore.reports.csv_export import cell, scores_csv
from kinescore.review.services import accept_unrated_segments, rate_segment
from kinescore.studies.models import Participant, Study
from tests.backend.support import assent, chunks_of, finish, permit, read_csv


@pytest.fixture
def download(study, client_of):
    return lambda: b"".join(chunks_of(client_of("analyst").get(reverse("scores-csv", args=[study.pk]))))


@pytest.fixture
def totals(download):
    return lambda: [row for row in read_csv(download()) if row["measure"] == "total"]


def test_a_row_says_whose_score_it_is_and_what_made_it(scored, totals):
    expected = {
        "study": "pilot",
        "code": "P-001",
        "sex": "female",
        "age_months": "73",  # From 20 March 2018 to 19 May 2024 is a day short of 74 months.
        "task": "htks-1",
        "value": "4",
        "missing": "",
        "status": "scored",
        "scored_by": "machine",
        "provisional": "true",
        "simulated": "false",
        "side_view": "false",
        "form": scored.task.form.label,
        "scorer": scored.task.scorer,
        "pose_model": "test@1",
    }
    (row,) = totals()
    assert {name: row[name] for name in expected} == expected


def test_ratings_show_in_the_value_and_in_who_scored(scored, totals, people):
    def state():
        return [totals()[0][name] for name in ("value", "scored_by", "provisional", "segments_corrected")]

    rate_segment(segment=scored.prediction.segments.get(index=1), observed="head", by=people["rater"])
    assert state() == ["6", "both", "true", "1"]
    accept_unrated_segments(prediction=scored.prediction, by=people["rater"])
    assert state() == ["6", "person", "false", "1"]


def test_a_missing_score_is_empty_with_its_cause_and_a_true_zero_is_zero(submit, totals):
    submit()
    submit().jobs.update(state="failed")
    finish(submit(), [("head", None)], "unscorable", "nobody is in the picture")
    finish(submit(), [(None, "head")], "partial", "there are no cues")
    finish(submit(), [("head", "head")])
    assert [(row["value"], row["missing"]) for row in totals()] == [
        ("", "pending"),
        ("", "failed"),
        ("", "unscorable"),
        ("", "no_cues"),
        ("0", ""),
    ]


def test_no_name_or_date_is_exported(scored, download):
    text = download().decode().replace(str(scored.pk), "")
    assert not re.search(r"Firstname|Lastname|Guardianname|2018|2024", text)


@pytest.mark.parametrize("answer", [permit, assent])
def test_a_withdrawn_child_is_left_out(answer, scored, totals):
    answer(scored.participant, given=False)
    assert totals() == []


def test_another_studys_scores_are_left_out(scored):
    assert read_csv(b"".join(scores_csv(Study.objects.get(name="Another study")))) == []


def test_sessions_are_numbered_by_date_across_batches(child, submit, totals, monkeypatch):
    monkeypatch.setattr(rows, "BATCH_SESSIONS", 1)
    later = submit()
    earlier = submit(session=open_session(participant=child, date=datetime.date(2023, 3, 20), by=None))
    assert [(row["recording_id"], row["session"], row["age_months"]) for row in totals()] == [
        (str(earlier.pk), "1", "60"),
        (str(later.pk), "2", "73"),
    ]


def test_excel_gets_accents_and_no_formula(scored, download):
    Participant.objects.update(code='=é,"1"')
    data = download()
    assert data.startswith(codecs.BOM_UTF8)
    assert read_csv(data)[0]["code"] == '\'=é,"1"'


@pytest.mark.parametrize(
    "start", ["=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"]
)
def test_text_that_could_run_is_marked_as_text(start):
    assert cell(f"{start}1") == f"'{start}1"


def test_a_negative_number_stays_a_number():
    assert cell(-1.5) == "-1.5"


def test_queries_do_not_grow_with_the_rows(study, submit, django_assert_max_num_queries):
    for _ in range(10):
        finish(submit(), [("head", "toes")])
    with django_assert_max_num_queries(11):
        list(scores_csv(study))


def test_the_manual_describes_every_column():
    manual = Path(__file__).parents[2].joinpath("docs", "exports.md").read_text()
    for column in SCORE_COLUMNS:
        assert f"| `{column.name}` | {column.meaning} | {column.sensitivity} |" in manual
