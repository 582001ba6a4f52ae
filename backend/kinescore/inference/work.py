"""What a worker does with a job."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files import File

from kinescore.assessments.files import storing
from kinescore.inference.lease import Lease, LeaseLostError
from kinescore.inference.models import Job, Pose
from kinescore.inference.services import store_prediction
from kinescore.studies.consent import require_consent
from kinescore_ml.errors import BadInputError
from kinescore_ml.video import write_review_copy

logger = logging.getLogger(__name__)


def run_job(job_id: UUID) -> None:
    """Do a job if it is waiting. A second call, at the same time or later, does nothing."""
    lease = Lease.claim(job_id)
    if lease is None:
        return
    try:
        with lease.held():
            require_consent(lease.job.recording.participant)
            WORK[lease.job.kind](lease)
    except LeaseLostError:
        logger.info("Stopped %s: it was removed, or handed to another worker", lease.job)
    except ValidationError as refusal:
        lease.fail(" ".join(refusal.messages))
    except BadInputError as error:
        lease.fail(str(error))
    except Exception:
        if lease.fail(
            "Something went wrong inside kinescore. The video is kept; the server's log has the cause."
        ):
            logger.exception("%s failed", lease.job)


def _score(lease: Lease) -> None:
    # Imported here, so that only a process that scores loads the networks' runtime.
    from kinescore_ml.pose.estimate import survey
    from kinescore_ml.scoring import follow_performer

    recording = lease.job.recording
    lease.begin("Following the child's movement")
    scene = survey(Path(recording.original.path), lease.report)

    lease.begin("Scoring")
    sequence = follow_performer(scene, recording.task, recording.cues).pose
    prediction = recording.task.predict(sequence, recording.cues)
    with (lease.scratch / "pose.npz").open("w+b") as file:
        sequence.save(file)
        with storing(recording.pk, "pose.npz", File(file)) as name, lease.finishing():
            pose = Pose.objects.create(recording=recording, file=name, made_by=sequence.made_by)
            store_prediction(pose=pose, prediction=prediction)


def _make_review_copy(lease: Lease) -> None:
    recording = lease.job.recording
    lease.begin("Preparing the video")
    copy = lease.scratch / "review.mp4"
    write_review_copy(Path(recording.original.path), copy, progress=lease.report)
    with copy.open("rb") as file, storing(recording.pk, copy.name, File(file)) as name, lease.finishing():
        recording.review_copy = name
        recording.save(update_fields=["review_copy"])


WORK: Mapping[str, Callable[[Lease], None]] = {Job.Kind.SCORING: _score, Job.Kind.VIDEO: _make_review_copy}
