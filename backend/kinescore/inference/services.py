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
    first_cue_s: float | None = None,
    fps: float | None = None,
    layout: str | None = None,
    by: User | None,
) -> Recording:
    """Add a recording, under the form in force, together with its jobs: there is never one without them.

    `video` may be a motion file, for which `fps` and `layout` are `read_motion`'s.
    """
    uploads = [Upload(Angle.FRONT, video, mirrored, fps, layout)]
    if side_video is not None:
        uploads.append(Upload(Angle.SIDE, side_video, side_mirrored))
    with adding_recording(
        session=session, task_name=task_name, cues=cues, first_cue_s=first_cue_s, uploads=uploads, by=by
    ) as recording:
        queue_first_jobs(recording)
    return recording


def queue_first_jobs(recording: Recording) -> None:
    # This goes first, since the oldest job's progress is the one on show, and a download needs showing.
    queue_scoring(recording)
    for view in recording.views.filter(motion=""):
        queue_view_jobs(view)


def queue_view_jobs(view: View) -> None:
    for kind in (Job.Kind.SURVEY, Job.Kind.VIDEO):
        announce(view.jobs.create(recording=view.recording, kind=kind))


@transaction.atomic
def queue_scoring(recording: Recording) -> None:
    """Call it in the transaction that changes an input. A run that read the old inputs loses its lease."""
    # The lock keeps a change from slipping past a survey that is just finishing.
    recording = Recording.objects.select_for_update().get(pk=recording.pk)
    front = recording.front
    _hear_if_needed(front)
    if front.motion or Survey.objects.filter(view=front).exists():
        recording.jobs.get_or_create(kind=Job.Kind.SCORING)
        requeue(recording.jobs.filter(kind=Job.Kind.SCORING), attempts=0, error="")


def _hear_if_needed(front: View) -> None:
    """Scoring doesn't wait for the hearing, which may fail: it is queued again when that is done."""
    recording = front.recording
    if front.hearing:
        return
    if recording.goes_by_sound and recording.task.cues:
        job, created = front.jobs.get_or_create(recording=recording, kind=Job.Kind.HEARING)
        if created:
            announce(job)
    else:
        front.jobs.filter(kind=Job.Kind.HEARING).delete()


def retry_failed_jobs(*, recording: Recording) -> None:
    requeue(recording.jobs.filter(state=Job.State.FAILED), attempts=0, error="")
