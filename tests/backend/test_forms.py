"""A site's own forms: loading, editing, versions, and what becomes of recordings."""

import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kinescore.protocol import selectors
from kinescore.protocol.editor import FormEditor
from kinescore.review.services import rate_segment
from kinescore_ml.tasks import all_tasks, form_text, with_form
from tests.backend.support import finish, permit, predict

OURS = """# Licensed to our site.
name = "ours"
version = 1
title = "Tête et pieds"
instructions = "L\u2019enfant touche l\u2019opposé."
pairs = [["head", "knees"], ["toes", "shoulders"]]
order = ["head", "toes", "toes"]
"""


@pytest.fixture
def url(study):
    return lambda route, task="htks-1": reverse(route, args=[study.pk, task])


@pytest.fixture
def load(lead, url):
    return lambda text, task="htks-1": lead.post(url("api-form", task), {"text": text}, "application/json")


@pytest.fixture
def in_force(study):
    return lambda task="htks-1": selectors.form_in_force(study, task)


def as_shown(editor):
    """What a browser sends if nothing is touched."""
    return {field.name: "" if field.value() is None else str(field.value()) for field in editor}


@pytest.fixture
def edit(lead, url, in_force):
    def edit(task, changes):
        return lead.post(url("edit-form", task), as_shown(FormEditor(None, in_force(task))) | changes)

    return edit


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_loads(encoding, lead, url, in_force):
    file = SimpleUploadedFile("ours.toml", OURS.replace("\n", "\r\n").encode(encoding))
    assert lead.post(url("form"), {"file": file}).status_code == 302
    assert in_force().task.form == with_form("htks-1", OURS).form


def test_the_stored_form_keeps_its_comments_and_states_its_defaults(load, lead, url):
    load(OURS)
    text = lead.get(url("form-file")).text
    assert text.startswith("# Licensed to our site.")
    assert tomllib.loads(text)["next_part_from"] == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("not a form", "TOML"),
        (OURS.replace('"head", "toes", "toes"', '"nose"'), "nose"),
        (OURS.replace("Tête", "Head"), "Set `version` to 2"),
        (OURS.replace('"ours"', '"htks-style-2"'), "kinescore's own"),
        (form_text("htks-1").replace("cue_every_s = 4", "cue_every_s = 5"), "kinescore's own"),
        (form_text("one-foot-left"), "another task"),
    ],
    ids=lambda value: value[:15],
)
def test_a_bad_form_is_refused_with_its_cause_and_changes_nothing(text, cause, load, in_force):
    load(OURS)
    assert cause in load(text).json()["non_field_errors"][0]
    assert in_force().task.title == "Tête et pieds"


def test_one_name_and_version_cannot_serve_two_tasks(load):
    assert [load(OURS, task).status_code for task in ("htks-1", "htks-2")] == [200, 400]


def test_going_back_adds_to_the_history_and_makes_no_version(load, lead, url, study):
    first = load(OURS).json()["history"][0]["form_id"]
    load(OURS.replace("version = 1", "version = 2"))
    for form_id in (None, first):
        lead.put(url("api-form"), {"form_id": form_id}, "application/json")
    history = load(OURS).json()["history"]
    assert [(at["form"], at["by"]) for at in history] == [
        (form, "lead") for form in ("ours@1", None, "ours@2", "ours@1")
    ]
    assert study.forms.count() == 2
    assert lead.put(url("api-form", "htks-2"), {"form_id": first}, "application/json").status_code == 400


def test_every_task_has_its_pages_and_its_form_passes_through_the_editor_unchanged(lead, url, edit, in_force):
    for name, task in all_tasks().items():
        assert task.form.label in lead.get(url("form", name)).text
        assert edit(name, {}).status_code == 302, name
        assert in_force(name).built_in, name
        edit(name, {"title": "Renamed"})
        stored = in_force(name).task.form
        assert [at for at in stored.__struct_fields__ if getattr(stored, at) != getattr(task.form, at)] == [
            "name",
            *["version"] * (task.form.version != 1),
            "title",
        ]


def test_the_editor_sets_order_tempo_bands_and_the_scorers_own_settings(edit, in_force):
    order = {"order": "Toes\r\nhead, knees", "pairs": "head, toes\r\nknees, shoulders"}
    edit("htks-1", order | {"method": "paper", "middle-total": "2", "full-total": "5"})
    edit("htks-1", {"cue_every_s": "3.5"})
    form = in_force().task.form
    assert (form.label, form.order, form.items) == ("pilot-htks-1@2", ("toes", "head", "knees"), 3)
    assert (form.method, form.cue_every_s, form.bands) == ("paper", 3.5, {"total": (2, 5)})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"middle-hold_s": ""}, "Give both numbers"),
        ({"middle-hold_s": "9.5"}, "begin below the middle"),
        ({"hold_s": "5"}, "No child could reach"),
        ({"name": "Our Form"}, "lower-case letters"),
    ],
)
def test_the_editor_says_what_is_wrong(changes, cause, edit, in_force):
    assert cause in edit("one-foot-left", changes).text
    assert in_force("one-foot-left").built_in


def test_the_editor_names_the_entry_of_a_list_that_is_wrong(edit):
    page = edit("htks-1", {"pairs": "head, feet", "phrases-head": "touch your head"})
    assert list(page.context["editor"].errors.values()) == [
        ["“feet” isn't one of: head, knees, shoulders, toes."],
        ["“touch your head” isn't written as it has to be here."],
    ]


def test_a_recording_keeps_its_form_and_a_new_one_gets_the_new(scored, submit, load, read):
    load(OURS)
    assert (read(scored)["task"]["form"], read(scored)["scores"]["total"]) == ("htks-style-1@1", 4)
    assert read(submit())["task"]["form"] == "ours@1"


def test_a_recording_keeps_kinescores_own_form_when_a_release_changes_that(scored, submit, read, monkeypatch):
    later = form_text("htks-1").replace("version = 1", "version = 2").replace("HTKS part 1", "Later")
    monkeypatch.setattr(selectors, "own_text", lambda name: later)
    assert [read(at)["task"]["title"][:5] for at in (scored, submit())] == ["HTKS ", "Later"]


def test_cues_are_checked_against_the_studys_form(load, lead, session, study):
    def statuses():
        upload = {"task": "htks-1", "cues": "1,knees", "size_bytes": 1}
        file = {"file": SimpleUploadedFile("cues.csv", b"1,knees"), "study": study.pk}
        checked = lead.post(reverse("api-check-upload", args=[session.pk]), upload, "application/json")
        return checked.status_code, lead.post(reverse("api-cues", args=["htks-1"]), file).status_code

    assert statuses() == (400, 400)
    load(OURS)
    assert statuses() == (204, 200)


def test_scoring_again_keeps_ratings_and_gives_them_the_new_forms_points(
    scored, load, lead, url, read, people
):
    rate_segment(segment=scored.prediction.segments.first(), observed="knees", by=people["rater"])
    load(OURS)
    assert lead.post(url("api-score-again"), {"form": "stale@1"}, "application/json").status_code == 400
    assert lead.post(url("api-score-again"), {"form": "ours@1"}, "application/json").json()["queued"] == 1
    assert (read(scored)["missing"], read(scored)["job"]["state"]) == ("pending", "queued")
    scored.refresh_from_db()
    predict(scored, [("head", "toes"), ("toes", "toes"), ("toes", "head")])
    assert [(at["rated"], at["points"]) for at in read(scored)["segments"]] == [
        (True, 2),
        (False, 0),
        (False, 0),
    ]


def test_scoring_again_warns_if_rated_cues_will_be_heard_otherwise(scored, load, lead, url, people):
    rate_segment(segment=scored.prediction.segments.first(), observed="toes", by=people["rater"])
    scored.cue_source = "sound"
    scored.save()
    load(OURS)
    assert "1 rating may stop counting" in lead.get(url("score-again")).text
    load(scored.form.text.replace(f'name = "{scored.form.name}"', 'name = "renamed"'))
    page = lead.get(url("score-again")).text
    assert ("renamed@" in page, "stop counting" in page) == (True, False)


def test_scoring_again_leaves_recordings_with_unknown_cues_or_without_consent(scored, load, lead, url):
    def outcome():
        return lead.post(url("api-score-again"), {"form": "ours@1"}, "application/json").json()

    load(OURS.split("pairs")[0] + 'pairs = [["knees", "shoulders"]]')
    assert outcome() == {"queued": 0, "other_cues": 1, "without_consent": 0}
    permit(scored.participant, given=False)
    assert outcome() == {"queued": 0, "other_cues": 0, "without_consent": 1}


def test_another_task_sets_cues_and_ratings_aside_until_it_is_changed_back(queued, lead, read, people):
    def change(task, **more):
        answer = lead.put(
            reverse("api-set-task", args=[queued.pk]), {"task": task, **more}, "application/json"
        )
        queued.refresh_from_db()
        return answer.json()

    segment = finish(queued, [("head", "toes")]).prediction.segments.get()
    rate_segment(segment=segment, observed="head", by=people["rater"])
    assert "no task" in change("hopping")["task"][0]
    (warning,) = change("one-foot-left")["despite_ratings"]
    assert "cues" in warning
    assert "1 rating will stop counting" in warning

    changed = change("one-foot-left", despite_ratings=True)
    assert (changed["cues"], changed["segments"], changed["job"]["state"]) == ([], [], "queued")
    assert (
        lead.post(
            reverse("api-rate", args=[segment.pk]), {"observed": "none"}, "application/json"
        ).status_code
        == 400
    )
    predict(queued, [(None, "hold")])
    assert read(queued)["ratings_set_aside"] == 1

    assert len(change("htks-1")["cues"]) == 2
    predict(queued, [("head", "toes")])
    assert read(queued)["segments"][0]["observed"] == "head"
