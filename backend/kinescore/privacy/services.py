"""Rows go first and files second. A running job then finds its lease gone, and takes back what it stored."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.files import delete_folder
from kinescore.assessments.models import Angle, Recording, Session, Take, View
from kinescore.review.corrections import log_change
from kinescore.studies.models import Study


def remove_recording(*, recording: Recording) -> None:
    Recording.objects.filter(pk=recording.pk).delete()
    delete_folder(recording.folder)


def remove_take(*, take: Take) -> None:
    """The recordings that were cut from it stay."""
    Take.objects.filter(pk=take.pk).delete()
    delete_folder(take.folder)


def require_side_view(view: View) -> None:
    if view.angle != Angle.SIDE:
        raise PermissionDenied("A front video goes only with its recording.")


def remove_side_view(*, view: View, by: User) -> None:
    require_side_view(view)
    with transaction.atomic():
        View.objects.filter(pk=view.pk).delete()
        log_change(view.recording, "Removed the side video", by)
    delete_folder(view.folder)


@transaction.atomic
def remove_empty_session(*, session: Session) -> None:
    # The lock holds back an upload that would add a recording between the check and the removal.
    Session.objects.select_for_update().filter(pk=session.pk).first()
    if session.recordings.exists():
        raise ValidationError("This session has recordings. Remove them first.")
    if session.takes.exists():
        raise ValidationError("This session has a take of the whole sitting. Remove that first.")
    Session.objects.filter(pk=session.pk).delete()


def require_simulated(study: Study) -> None:
    if not study.simulated:
        raise PermissionDenied("Only a simulated study can be deleted.")


def delete_simulated_study(*, study: Study) -> None:
    require_simulated(study)
    with transaction.atomic():
        recordings = list(Recording.objects.filter(session__participant__study=study).only("pk"))
        takes = list(Take.objects.filter(session__participant__study=study).only("pk"))
        study.delete()
    for folder in [recording.folder for recording in recordings] + [take.folder for take in takes]:
        delete_folder(folder)
