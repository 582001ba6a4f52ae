"""A session's tasks taken together, on the page, in the API and in the export."""

from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from kinescore.battery.overview import overview_of
from kinescore.inference.models import Pose
from kinescore.reports.csv_export import scores_csv
from kinescore_ml.tasks import all_tasks
from tests.backend.support import finish, front_of, permit, read_csv, two_frame_pose


@pytest.fixture
def htks(submit):
    """A part of ten items, of which so many are right."""

    def htks(number, right):
        answer = "knees" if number == 3 else "toes"
        return finish(
            submit(f"htks-{number}"), [("head", answer)] * right + [("head", "head")] * (10 - right)
        )

    return htks


@pytest.fixture
def battery(lead, session):
    def battery():
        answer = lead.get(reverse("api-battery", args=[session.pk])).json()
        by_name = {at["task"]: at for at in answer["tasks"]} | {at["name"]: at for at in answer["composites"]}
        return by_name | {"marks": answer["marks"]}

    return battery


@pytest.fixture
def mark(client_of, session):
    url, examiner = reverse("api-mark", args=[session.pk]), client_of("examiner")
    return lambda task, reason, **more: examiner.post(
        url, {"task": task, "reason": reason, **more}, "application/json"
    )


def exported(study, *columns, **wanted):
    rows = read_csv(b"".join(scores_csv(study)))
    return [tuple(row[name] for name in columns) for row in rows if wanted.items() <= row.items()]


def test_api_and_export_agree_on_the_htks_total_under_the_stop_rule(htks, battery, study):
    htks(1, right=9), htks(2, right=1), htks(3, right=10)
    total = battery()["htks_total"]
    assert (total["value"], total["maximum"], total["provisional"]) == (20, 60, True)
    assert exported(study, "value", "maximum", "provisional", "formula", measure="htks_total") == [
        ("20", "60", "true", total["formula"])
    ]
    assert exported(study, "kind", "value", "missing", "counted", task="htks-3", measure="total") == [
        ("recording", "20", "", "false"),
        ("absence", "", "not_reached", "true"),
    ]


def test_a_zero_and_each_reason_for_no_score_stay_apart(submit, mark, battery, study, lead, session):
    finish(submit("one-foot-left"), [(None, "none")])
    finish(submit("one-foot-right"), [(None, None)], "unscorable", "The feet are out of the picture.")
    submit("tandem-gait")
    mark("gait-on-toes", "refused", note="Nickname was tired")
    mark("arms-outstretched", "not_given")
    expected = {
        "arms-outstretched": "not_given",
        "gait-on-toes": "refused",
        "one-foot-left": None,
        "one-foot-right": "unscorable",
        "tandem-gait": "pending",
    }
    found = battery()
    assert {name: found[name]["score"]["missing"] for name in expected} == expected
    assert exported(study, "task", "value", "missing", measure="band") == [
        (name, "" if missing else "0", missing or "") for name, missing in expected.items()
    ]
    assert exported(study, "measure", "value", "missing", kind="composite") == [
        ("gait_balance_total", "", "incomplete"),
        ("atec_total", "", "incomplete"),
    ]
    assert b"Nickname" not in b"".join(scores_csv(study))
    page = lead.get(session.get_absolute_url()).text
    assert all(word in page for word in ("Refused", "Not given", "Unscorable", "Being scored", "Early"))


def test_the_battery_the_recording_and_the_export_give_one_reason_for_no_band(submit, battery, read, study):
    walk = finish(submit("natural-walk"), [(None, "step"), (None, "unrated")])
    seven_steps = finish(submit("tandem-gait"), [(None, "valid")] * 7 + [(None, "none")])
    for recording, why in ((walk, "not_rated"), (seven_steps, "other_length")):
        task = recording.task.name
        assert (battery()[task]["bands"][0]["missing"], read(recording)["bands_missing"]) == (
            why,
            {"band": why},
        )
        assert exported(study, "missing", task=task, measure="band") == [(why,)]


def test_a_page_refreshes_its_battery_if_scoring_ends_while_it_is_made(queued, lead, monkeypatch):
    def overtaken(session):
        overview = overview_of(session)
        finish(queued, [("head", "toes")])
        return overview

    monkeypatch.setattr("kinescore.battery.templatetags.battery.overview_of", overtaken)
    page = lead.get(queued.session.get_absolute_url()).text
    assert ("Being scored" in page, 'data-island="progress"' in page) == (True, True)


def test_a_mark_sets_earlier_recordings_aside_but_not_a_later_one(htks, mark, battery):
    htks(1, right=0)
    mark("htks-1", "refused")
    assert battery()["htks-1"]["score"]["missing"] == "refused"
    mark("htks-1", "none")
    assert battery()["htks-1"]["score"]["value"] == 0
    mark("htks-1", "refused")
    later = htks(1, right=5)
    assert battery()["htks-1"]["recording_id"] == str(later.pk)
    assert [(at["reason"], at["by"]) for at in battery()["marks"]] == [
        (reason, "examiner") for reason in ("refused", "none", "refused")
    ]


def test_a_mark_needs_a_known_task_and_reason(mark):
    assert list(mark("hopping", "refused").json()) == ["task"]
    assert list(mark("htks-1", "not_reached").json()) == ["reason"]


def test_without_consent_there_is_no_battery(htks, mark, lead, session):
    htks(1, right=1)
    permit(session.participant, given=False)
    assert lead.get(reverse("api-battery", args=[session.pk])).status_code == 403
    assert mark("htks-2", "refused").status_code == 403
    assert lead.get(reverse("mark-task", args=[session.pk, "htks-1"])).status_code == 403
    assert "HTKS total" not in lead.get(session.get_absolute_url()).text


def test_every_task_passes_through_api_page_and_export_in_the_same_few_queries(
    scored, submit, read, lead, study
):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert lead.get(scored.session.get_absolute_url()).status_code == 200
        return len(captured)

    with_one = queries()
    for name, task in all_tasks().items():
        response = (next(iter(task.cues), None), next(iter(task.responses)))
        answer = read(finish(submit(name), [response] * (task.form.items or 1)))
        assert answer["scores"][task.measures[0].name] is not None, name
    assert queries() == with_one
    assert {task for (task,) in exported(study, "task", kind="recording")} == set(all_tasks())


def test_the_pose_gives_the_ball_where_it_was_seen(scored, lead):
    view = front_of(scored)
    with Pose.objects.get(view=view).file.open("wb") as file:
        replace(two_frame_pose(), ball_xy=np.array([[30, 40], [np.nan, np.nan]])).save(file)
    assert lead.get(reverse("api-pose", args=[view.pk])).json()["ball_xy"] == [[30, 40], None]
