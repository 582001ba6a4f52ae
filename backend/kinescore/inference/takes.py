"""The jobs of a long take: survey it, hear it, and cut out each part that a person has confirmed."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import cast

from django.core.files import File

from kinescore.assessments.models import Angle, CueSource, Part, Take
from kinescore.assessments.uploads import Upload, adding_recording, check_upload
from kinescore.inference.hearing import listen
from kinescore.inference.lease import Lease
from kinescore.inference.models import Job
from kinescore.inference.queue import announce
from kinescore.inference.services import queue_first_jobs
from kinescore.protocol.selectors import tasks_of
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.following import Hints, follow_child
from kinescore_ml.speech import Hearing
from kinescore_ml.tasks import Cue
from kinescore_ml.video import cut


def survey_take(lease: Lease) -> None:
    """It proposes parts from the movement alone, so that there are some however the hearing ends."""
    # Imported here, so that only a process that surveys loads the networks' runtime.
    from kinescore_ml.pose.estimate import survey

    take = lease.take
    lease.begin("Finding the people in the video")
    scene = survey(Path(take.original.path), lease.report)
    pose = follow_child(scene, Hints(mirrored=take.mirrored, height_m=take.session.height_m)).pose
    parts = _proposed(lease, pose, None)
    with lease.storing(take, "pose.npz", pose.save) as name, lease.finishing():
        take.pose = name
        take.save(update_fields=["pose"])
        _offer(take, parts)
        announce(take.jobs.create(kind=Job.Kind.HEARING))


def hear_take(lease: Lease) -> None:
    take = lease.take
    hearing = listen(lease, Path(take.original.path))
    parts = _proposed(lease, take.load_pose(), hearing)
    with lease.storing(take, "hearing.npz", hearing.save) as name, lease.finishing():
        take.hearing = name
        take.save(update_fields=["hearing"])
        _offer(take, parts)


def _proposed(lease: Lease, pose: PoseSequence, hearing: Hearing | None) -> list[Part]:
    # Imported here, so that the other workers start without it.
    from kinescore_ml.takes import propose

    lease.begin("Looking for the tasks")
    return [
        Part(
            take=lease.take,
            task_name=part.task,
            start_s=round(part.start_s, 2),
            end_s=round(part.end_s, 2),
            proposed_task=part.task,
            cue_rows=[list(cue) for cue in part.cues],
            sure=part.sure,
            evidence=part.evidence,
        )
        for part in propose(pose, hearing, tasks_of(lease.take.study))
    ]


def _offer(take: Take, parts: list[Part]) -> None:
    """A job that is tried again must not undo what a person did while it had failed."""
    if not Take.objects.select_for_update().get(pk=take.pk).edited:
        take.parts.all().delete()
        Part.objects.bulk_create(parts)


def cut_part(lease: Lease) -> None:
    """The recording is added in the transaction that ends the job, so a second run can't add another."""
    take, part = lease.take, cast(Part, lease.job.part)
    lease.begin(f"Cutting out part {take.parts.filter(start_s__lte=part.start_s).count()}")
    piece = lease.scratch / "piece.mp4"
    first_s = cut(Path(take.original.path), piece, part.start_s, part.end_s, lease.report)
    check_upload(session=take.session, sizes_bytes={Angle.FRONT: piece.stat().st_size})
    cues = [Cue(round(time_s - first_s, 3), cue) for time_s, cue in part.cues]
    with piece.open("rb") as file:
        upload = Upload(Angle.FRONT, File(file), take.mirrored, hearing=_heard(take, first_s, part.end_s))
        adding = adding_recording(
            session=take.session, task_name=part.task_name, cues=cues, uploads=[upload], by=part.confirmed_by
        )
        with adding as recording, lease.finishing():
            if cues:
                # The form may have other words by now, and then the sound is read for those.
                recording.cue_source = CueSource.TAKE if recording.cues else CueSource.SOUND
                recording.cue_doubt = part.cue_doubt
            # Which attempt counts, and whether a mark stands, must not hang on when a part was cut out.
            recording.created_at = take.created_at + timedelta(microseconds=int(part.start_s))
            recording.save(update_fields=["cue_source", "cue_doubt", "created_at"])
            part.recording = recording
            part.save(update_fields=["recording"])
            queue_first_jobs(recording)


def _heard(take: Take, first_s: float, end_s: float) -> Hearing | None:
    """On the piece's clock. Without it, the piece is heard as any upload is."""
    if not take.hearing:
        return None
    heard = take.load_hearing().between(first_s, end_s)
    return replace(heard, time_s=heard.time_s - first_s, beats_s=heard.beats_s - first_s)
