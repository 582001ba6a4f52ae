"""Rows go first and files second. A running job then finds its lease gone, and takes back what it stored."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from kinescore.assessments.files import delete_files
from kinescore.assessments.models import Recording
from kinescore.studies.models import Study


def remove_recording(*, recording: Recording) -> None:
    Recording.objects.filter(pk=recording.pk).delete()
    delete_files(recording.pk)


def require_simulated(study: Study) -> None:
    if not study.simulated:
        raise PermissionDenied("Only a simulated study can be deleted.")


def delete_simulated_study(*, study: Study) -> None:
    require_simulated(study)
    with transaction.atomic():
        ids = list(Recording.objects.filter(session__participant__study=study).values_list("pk", flat=True))
        study.delete()
    for recording_id in ids:
        delete_files(recording_id)
