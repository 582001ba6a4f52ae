import pytest
from django.urls import reverse

from kinescore.studies.consent import consent_of
from tests.backend.support import assent, id_for, permit

PERMISSION = {"permission-guardian_name": "Guardianname", "permission-form_version": "2"}


def open_session(client, child, date="2024-05-19"):
    return client.post(reverse("new-session", args=[child.pk]), {"date": date})


@pytest.mark.parametrize(
    ("permissions", "assents", "cause"),
    [
        ([], [True], "permission has not been recorded"),
        ([True], [], "assent has not been recorded"),
        ([True, False], [True], "permission was refused or withdrawn"),
        ([True], [True, False], "assent was refused or withdrawn"),
    ],
)
def test_a_session_needs_both_newest_answers_to_be_yes(permissions, assents, cause, newcomer, lead):
    for given in permissions:
        permit(newcomer, given)
    for given in assents:
        assent(newcomer, given)
    assert cause in open_session(lead, newcomer).text
    assert not newcomer.sessions.exists()


def test_consent_can_be_given_again(child, lead):
    assent(child, given=False)
    assent(child, given=True)
    assert open_session(lead, child).url == child.sessions.get().get_absolute_url()


def test_a_withdrawal_adds_to_the_history_and_names_who_entered_it(child, lead, people):
    lead.post(reverse("record-permission", args=[child.pk]), {**PERMISSION, "permission-assessment": "no"})
    history = [(entry.assessment, entry.form_version, entry.by) for entry in child.permissions.all()]
    assert history == [(False, "2", people["lead"]), (True, "1", None)]


def test_each_scope_is_stored_as_it_was_ticked(newcomer, lead):
    data = {**PERMISSION, "permission-assessment": "yes", "permission-sharing": "on"}
    lead.post(reverse("record-permission", args=[newcomer.pk]), data)
    entry = newcomer.permissions.get()
    assert (entry.assessment, entry.model_training, entry.sharing) == (True, False, True)


@pytest.mark.parametrize("answers", [{}, {"permission-assessment": "no", "permission-sharing": "on"}])
def test_an_unclear_permission_is_not_stored_and_keeps_what_was_typed(answers, newcomer, lead):
    page = lead.post(reverse("record-permission", args=[newcomer.pk]), {**PERMISSION, **answers})
    assert 'value="Guardianname"' in page.text
    assert not newcomer.permissions.exists()


@pytest.mark.parametrize(("answer", "stored"), [("yes", True), ("no", False), ("", None)])
def test_the_childs_answer_is_recorded(answer, stored, newcomer, lead):
    lead.post(
        reverse("record-assent", args=[newcomer.pk]), {"assent-form_version": "1", "assent-given": answer}
    )
    assert consent_of(newcomer).assent is stored


@pytest.mark.parametrize(
    "route", ["recording", "video", "api-recording", "api-pose", "api-pose-frames", "api-boxes"]
)
def test_a_withdrawal_shuts_a_recording_at_once(route, scored, lead):
    permit(scored.participant, given=False)
    response = lead.get(reverse(route, args=[id_for(route, scored)]))
    assert response.status_code == 403
    assert "refused or withdrawn" in response.text


def test_a_withdrawal_stops_rating(scored, lead):
    assent(scored.participant, given=False)
    assert lead.post(reverse("api-accept", args=[scored.prediction.pk])).status_code == 403


def test_lists_hide_the_score_after_a_withdrawal_and_offer_removal(scored, lead):
    assert "Provisional" in lead.get(scored.session.get_absolute_url()).text
    permit(scored.participant, given=False)
    page = lead.get(scored.session.get_absolute_url()).text
    assert "Provisional" not in page
    assert reverse("remove-recording", args=[scored.pk]) in page


@pytest.mark.parametrize(("date", "cause"), [("2999-01-01", "future"), ("2018-03-19", "before the child")])
def test_an_impossible_session_date_is_refused(date, cause, child, lead):
    page = open_session(lead, child, date).text
    assert cause in page
    assert f'value="{date}"' in page
