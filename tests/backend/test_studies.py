from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from kinescore.onboarding import demo
from kinescore.studies.models import Participant, Study
from kinescore_ml.simulation.cohort import cohort
from kinescore_ml.tasks import all_tasks
from tests.backend.support import finish


def enrol(client, study, **details):
    return client.post(reverse("new-participant", args=[study.pk]), details)


def add_participants(study, count):
    Participant.objects.bulk_create(
        Participant(study=study, code=f"N-{number:03}") for number in range(count)
    )


def test_the_creator_leads_a_new_study(client_of, people):
    response = client_of("rater").post(reverse("new-study"), {"name": "Spring cohort"})
    study = Study.objects.get()
    assert response.url == study.get_absolute_url()
    assert list(study.memberships.values_list("user", "role")) == [(people["rater"].pk, "lead")]


def test_every_study_gets_a_short_name_of_its_own(lead):
    for name in ("Étude", "etude", "Demo", "研究"):
        lead.post(reverse("new-study"), {"name": name})
    assert set(Study.objects.values_list("slug", flat=True)) == {"etude", "etude-2", "demo-2", "study"}


def test_a_code_is_enough_to_enrol(study, lead):
    assert enrol(lead, study, code=" 007 ").url == Participant.objects.get(code="007").get_absolute_url()


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"code": "p-001"}, "Another participant in this study has this code."),
        ({"code": "P-002", "birth_date": "2999-01-01"}, "future"),
        ({"code": "P-002", "birth_date": "soon"}, "valid date"),
        ({"code": ""}, "required"),
    ],
)
def test_a_refused_participant_keeps_what_was_typed(details, cause, newcomer, lead):
    page = enrol(lead, newcomer.study, first_name="Typed", **details).text
    assert cause in page
    assert 'value="Typed"' in page
    assert Participant.objects.count() == 1


def test_two_studies_can_use_one_code(newcomer, client_of):
    other = Study.objects.get(name="Another study")
    assert enrol(client_of("outsider"), other, code=newcomer.code).status_code == 302


def test_details_can_be_edited_under_the_same_code(newcomer, lead):
    lead.post(
        reverse("edit-participant", args=[newcomer.pk]), {"code": newcomer.code, "first_name": "Changed"}
    )
    assert Participant.objects.get().first_name == "Changed"


def test_markup_stays_text(scored, lead):
    Participant.objects.update(code="<b>code", first_name="<b>name")
    Study.objects.update(name="<b>study", description="<b>about")
    for subject in (scored.study, scored.participant, scored.session, scored):
        page = lead.get(subject.get_absolute_url()).text
        assert "&lt;b&gt;code" in page
        assert "<b>" not in page


def test_paging_keeps_the_search(newcomer, lead):
    add_participants(newcomer.study, 30)
    url = newcomer.study.get_absolute_url()
    assert "?q=n-0&amp;page=2" in lead.get(url, {"q": "n-0"}).text
    second = lead.get(url, {"q": "n-0", "page": 2}).context["page"]
    assert [participant.code for participant in second] == ["N-025", "N-026", "N-027", "N-028", "N-029"]


def test_only_an_unfinished_recording_gets_a_live_bar(scored, submit, lead):
    waiting = submit()
    page = lead.get(scored.study.get_absolute_url()).text
    assert f'data-recording="{waiting.pk}"' in page
    assert f'data-recording="{scored.pk}"' not in page


def test_queries_do_not_grow_with_the_data(scored, submit, lead):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            lead.get("/")
            for subject in (scored.study, scored.participant, scored.session):
                lead.get(subject.get_absolute_url())
        return len(queries)

    before = count_queries()
    add_participants(scored.study, 30)
    for _ in range(3):
        finish(submit(), [("head", "toes")] * 3)
    assert count_queries() == before


def test_the_lead_of_a_simulated_study_is_offered_the_cohort_until_it_is_there(study, client_of, monkeypatch):
    last = cohort(all_tasks())[-1]
    monkeypatch.setattr(demo, "cohort", lambda tasks: [replace(last, visits=(last.visits[0][:1],))])
    url = reverse("add-cohort", args=[study.pk])

    def offered(person):
        return url in client_of(person).get(study.get_absolute_url()).text

    assert (offered("lead"), client_of("lead").post(url).status_code) == (False, 403)
    type(study).objects.update(simulated=True)
    assert (offered("lead"), offered("examiner")) == (True, False)
    for _ in range(2):
        client_of("lead").post(url)
    assert (offered("lead"), study.participants.get().sessions.get().recordings.count()) == (False, 1)
