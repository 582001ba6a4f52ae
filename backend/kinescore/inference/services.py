from collections.abc import Sequence

from django.core.files import File

from kinescore.accounts.models import User
from kinescore.assessments.models import Recording, Session
from kinescore.assessments.services import adding_recording
from kinescore.inference.models import Job, Pose, Prediction, Segment
from kinescore.inference.queue import announce, requeue
from kinescore_ml import tasks


def submit_recording(
    *, session: Session, task: tasks.Task, cues: Sequence[tasks.Cue], video: "File[bytes]", by: User | None
) -> Recording:
    """Add a recording together with its jobs, so that there is never one without the other."""
    with adding_recording(session=session, task=task, cues=cues, video=video, by=by) as recording:
        for kind in Job.Kind:
            announce(recording.jobs.create(kind=kind))
    return recording


def retry_failed_jobs(*, recording: Recording) -> None:
    requeue(recording.jobs.filter(state=Job.State.FAILED), attempts=0, error="")


def store_prediction(*, pose: Pose, prediction: tasks.Prediction) -> Prediction:
    task = pose.recording.task
    stored = Prediction.objects.create(
        recording=pose.recording,
        pose=pose,
        form=task.form,
        scorer=task.scorer,
        status=prediction.status,
        reason=prediction.reason or "",
    )
    Segment.objects.bulk_create(
        Segment(
            prediction=stored,
            index=index,
            start_s=segment.observation.start_s,
            end_s=segment.observation.end_s,
            cue=segment.observation.cue or "",
            observed=segment.observation.observed,
            qualities=sorted(segment.observation.qualities),
            measures={name: float(value) for name, value in segment.observation.measures.items()},
            confidence=segment.confidence,
            needs_review=segment.needs_review,
            evidence=segment.evidence,
        )
        for index, segment in enumerate(prediction.segments)
    )
    return stored
