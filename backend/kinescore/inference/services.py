from collections.abc import Sequence

from django.core.files import File
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.models import Angle, Recording, Session, View
from kinescore.assessments.uploads import Upload, adding_recording
from kinescore.inference.models import Job, Survey
from kinescore.inference.queue import announce, requeue
from kinescore_ml import tasks


def submit_recording(
    *,
    session: Session,
    task_name: str,
    cues: Sequence[tasks.Cue],
    video: "File[bytes]",
    mirrored: bool = False,
    side_video: "File[bytes] | None" = None,
    side_mirrored: bool = False,
    by: User | None,
) -> Recording:
    """Add a recording, under the form in force, together with its jobs: there is never one without them."""
    uploads = [Upload(Angle.FRONT, video, mirrored)]
    if side_video is not None:
        uploads.append(Upload(Angle.SIDE, side_video, side_mirrored))
    with adding_recording(
        session=session, task_name=task_name, cues=cues, uploads=uploads, by=by
    ) as recording:
        for view in recording.views.all():
            queue_view_jobs(view)
    return recording


def queue_view_jobs(view: View) -> None:
    for kind in (Job.Kind.SURVEY, Job.Kind.VIDEO):
        announce(view.jobs.create(recording=view.recording, kind=kind))


@transaction.atomic
def queue_scoring(recording: Recording) -> None:
    """Call it in the transaction that changes an input. A run that read the old inputs loses its lease."""
    # The lock keeps a change from slipping past a survey that is just finishing.
    Recording.objects.select_for_update().filter(pk=recording.pk).first()
    if Survey.objects.filter(view__recording=recording, view__angle=Angle.FRONT).exists():
        recording.jobs.get_or_create(kind=Job.Kind.SCORING)
        requeue(recording.jobs.filter(kind=Job.Kind.SCORING), attempts=0, error="")


def retry_failed_jobs(*, recording: Recording) -> None:
    requeue(recording.jobs.filter(state=Job.State.FAILED), attempts=0, error="")
