from pathlib import Path

from django.apps import apps
from django.urls import reverse

from kinescore.assessments.models import Recording
from kinescore.onboarding.demo import ensure_demo_study
from kinescore.review.models import Rating
from kinescore.review.services import accept_unrated_segments
from kinescore.studies.models import Study
from tests.backend.support import front_of, permit, stored_files


def test_nothing_goes_before_the_confirmation(scored, lead):
    lead.get(reverse("remove-recording", args=[scored.pk]))
    assert Recording.objects.exists()


def test_removal_takes_every_file_of_that_recording_and_no_other(scored, submit, lead, people):
    accept_unrated_segments(prediction=scored.prediction, by=people["lead"])
    Path(front_of(scored).original.path).with_name("left-by-a-crash.mp4").touch()
    kept = Path(front_of(submit()).original.path)
    lead.post(reverse("remove-recording", args=[scored.pk]))
    assert set(stored_files()) == {kept.parent.parent, kept.parent, kept}
    assert (Recording.objects.count(), Rating.objects.count()) == (1, 0)


def test_a_recording_can_be_removed_after_a_withdrawal(scored, lead):
    permit(scored.participant, given=False)
    lead.post(reverse("remove-recording", args=[scored.pk]))
    assert stored_files() == []


def test_deleting_the_demo_leaves_no_row_and_no_file(lead):
    demo = ensure_demo_study()
    assert stored_files()
    lead.post(reverse("delete-study", args=[demo.pk]))
    assert stored_files() == []
    for app in ("studies", "assessments", "inference"):
        assert not any(model.objects.exists() for model in apps.get_app_config(app).get_models())


def test_a_real_study_cannot_be_deleted(study, lead):
    assert lead.post(reverse("delete-study", args=[study.pk])).status_code == 403
    assert Study.objects.filter(pk=study.pk).exists()


def test_a_session_can_be_removed_only_while_it_is_empty(queued, session, lead):
    url = reverse("remove-session", args=[session.pk])
    assert url not in lead.get(session.get_absolute_url()).text
    assert "has recordings" in lead.post(url).text
    lead.post(reverse("remove-recording", args=[queued.pk]))
    assert url in lead.get(session.get_absolute_url()).text
    assert lead.post(url).url == session.participant.get_absolute_url()
    assert not session.participant.sessions.exists()
