"""The demo study: simulated recordings that take the same way as real ones."""

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from kinescore.accounts.models import User
from kinescore.assessments.services import open_session
from kinescore.inference.services import submit_recording
from kinescore.studies import services as studies
from kinescore.studies.models import DEMO_SLUG, Participant, Role, Study
from kinescore_ml.simulation import Example, examples

FORM_VERSION = "simulated"


@transaction.atomic
def ensure_demo_study() -> Study:
    """Make the study unless it exists, and make every account that isn't in it a lead."""
    study, created = Study.objects.get_or_create(
        slug=DEMO_SLUG,
        defaults={
            "name": "Demo study",
            "description": "Rendered recordings, scored in the same way as real ones.",
            "simulated": True,
        },
    )
    if created:
        for number, example in enumerate(examples(), start=1):
            _add_example(study, f"SIM-{number:03}", example)
    for user in User.objects.exclude(memberships__study=study):
        studies.add_member(study=study, user=user, role=Role.LEAD)
    return study


def _add_example(study: Study, code: str, example: Example) -> None:
    child = studies.save_participant(participant=Participant(study=study), code=code)
    studies.record_permission(
        participant=child, guardian_name="", form_version=FORM_VERSION, assessment=True, by=None
    )
    studies.record_assent(participant=child, form_version=FORM_VERSION, given=True, by=None)
    session = open_session(participant=child, date=timezone.localdate(), by=None)
    with example.video.open("rb") as video:
        submit_recording(
            session=session, task_name=example.task, cues=example.cues, video=File(video), by=None
        )
