"""Taking in videos and motion files. A front video, a side video and a take pass the same checks."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, cast

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.files import room_for_upload_bytes, storing
from kinescore.assessments.models import Angle, CueSource, Recording, Session, Take, View
from kinescore.core.errors import bad_input_in
from kinescore.protocol.selectors import form_in_force
from kinescore.protocol.services import kept
from kinescore.studies.consent import require_consent
from kinescore_ml.motion import SUFFIXES, MissingOptionError, read_motion
from kinescore_ml.pose import PoseSequence
from kinescore_ml.speech import Hearing
from kinescore_ml.tasks import Cue, check_cues_fit
from kinescore_ml.video import MAX_BYTES, probe

VIDEO_TOO_LARGE = f"A video can be {MAX_BYTES / 10**9:g} GB at most."
FIELDS: Mapping[str, str] = {Angle.FRONT: "video", Angle.SIDE: "side_video"}
"""The field that a refusal of each video is shown beside."""
QUESTIONS = {
    "fps": "The file doesn't say how many frames a second it has. Give its frame rate.",
    "layout": "Too little of the body is seen to tell which of OpenPose's layouts this is. Choose it.",
}


@dataclass(frozen=True)
class Upload:
    angle: Angle
    video: "File[bytes]"
    """It must lie on disk."""
    mirrored: bool = False
    fps: float | None = None
    layout: str | None = None
    hearing: Hearing | None = None
    """What the sound track holds, if that is known already."""

    @property
    def path(self) -> Path:
        return Path(cast(IO[bytes], self.video.file).name)

    @property
    def suffix(self) -> str:
        return Path(self.video.name or "").suffix.casefold()

    @property
    def is_motion(self) -> bool:
        return self.angle == Angle.FRONT and self.suffix in SUFFIXES


def disk_too_full(room_bytes: int) -> str:
    return (
        f"The disk that kinescore uses has room for only {room_bytes // 10**6:,} MB of video. "
        "Free some space, and upload again."
    )


def check_upload(*, session: Session, sizes_bytes: Mapping[Angle, int]) -> None:
    """The refusals that don't need the videos themselves, so that a page can ask before a long upload."""
    require_consent(session.participant)
    for angle, size_bytes in sizes_bytes.items():
        _check_size(angle, size_bytes)
    if sum(sizes_bytes.values()) > (room_bytes := room_for_upload_bytes()):
        raise ValidationError(disk_too_full(room_bytes))


def require_video(view: View, field: str) -> None:
    if view.motion:
        raise ValidationError({field: "This is only for a video, and the recording is a motion file."})


def require_no_side_view(recording: Recording) -> None:
    require_video(recording.front, FIELDS[Angle.SIDE])
    if recording.views.filter(angle=Angle.SIDE).exists():
        raise ValidationError({FIELDS[Angle.SIDE]: "This recording has a side video. Remove that one first."})


@contextmanager
def adding_recording(
    *,
    session: Session,
    task_name: str,
    cues: Sequence[Cue],
    first_cue_s: float | None = None,
    uploads: Sequence[Upload],
    by: User | None,
) -> Iterator[Recording]:
    """Check and store the files, front one first. The block runs in the transaction that adds the rows.

    The cues are those given, or the form's from `first_cue_s` on, or else those of a video's sound track.
    """
    require_consent(session.participant)
    form = form_in_force(session.participant.study, task_name)
    recording = Recording(session=session)
    if first_cue_s is not None:
        with bad_input_in("first_cue_s"):
            cues, recording.cue_source = form.task.cues_from(first_cue_s), CueSource.FORM
    elif not cues and not uploads[0].is_motion:
        recording.cue_source = CueSource.SOUND
    if uploads[0].is_motion and len(uploads) > 1:
        raise ValidationError({FIELDS[Angle.SIDE]: "A motion file can't have a side video."})
    inspected = [_inspect(recording, upload, by) for upload in uploads]
    recording.cue_rows, recording.duration_s = [list(cue) for cue in cues], inspected[0].view.duration_s
    with bad_input_in("cues" if first_cue_s is None else "first_cue_s"):
        check_cues_fit(cues, recording.duration_s)
    with _stored(inspected):
        recording.form = kept(form)
        recording.save()
        View.objects.bulk_create(each.view for each in inspected)
        yield recording


@contextmanager
def adding_side_view(*, recording: Recording, upload: Upload, by: User) -> Iterator[View]:
    """As `adding_recording`, for a recording that exists."""
    require_consent(recording.participant)
    side = _inspect(recording, upload, by)
    with _stored([side]):
        require_no_side_view(recording)
        side.view.save()
        yield side.view


@contextmanager
def adding_take(*, session: Session, upload: Upload, by: User | None) -> Iterator[Take]:
    """As `adding_recording`, for a video of several tasks."""
    require_consent(session.participant)
    _check_size(upload.angle, upload.video.size)
    if upload.is_motion:
        raise ValidationError({FIELDS[upload.angle]: "A whole sitting must be a video, not a motion file."})
    with bad_input_in(FIELDS[upload.angle]):
        duration_s = probe(upload.path).duration_s
    take = Take(session=session, duration_s=duration_s, mirrored=upload.mirrored, uploaded_by=by)
    with storing(take, "original", upload.video) as take.original, transaction.atomic():
        require_consent(session.participant)  # It may have been withdrawn meanwhile.
        take.save()
        yield take


def _check_size(angle: Angle, size_bytes: int) -> None:
    if size_bytes == 0:
        raise ValidationError({FIELDS[angle]: "This file is empty."})
    if size_bytes > MAX_BYTES:
        raise ValidationError({FIELDS[angle]: VIDEO_TOO_LARGE})


class _Inspected(NamedTuple):
    view: View
    upload: Upload
    motion: PoseSequence | None


def _inspect(recording: Recording, upload: Upload, by: User | None) -> _Inspected:
    _check_size(upload.angle, upload.video.size)
    view = View(recording=recording, angle=upload.angle, mirrored=upload.mirrored, uploaded_by=by)
    with bad_input_in(FIELDS[upload.angle]):
        if upload.is_motion:
            motion = _read_motion(upload)
            view.duration_s, (view.width, view.height) = motion.duration_s, motion.image_size
            return _Inspected(view, upload, motion)
        info = probe(upload.path)
    view.duration_s, view.width, view.height = info.duration_s, info.width, info.height
    return _Inspected(view, upload, None)


def _read_motion(upload: Upload) -> PoseSequence:
    if upload.mirrored:
        raise ValidationError({"mirrored": "A motion file names its own left and right: it isn't mirrored."})
    try:
        return read_motion(upload.path, fps=upload.fps, layout=upload.layout, suffix=upload.suffix)
    except MissingOptionError as error:
        raise ValidationError({error.missing: QUESTIONS[error.missing]}) from error


@contextmanager
def _stored(inspected: Sequence[_Inspected]) -> Iterator[None]:
    with ExitStack() as stack:
        for view, upload, motion in inspected:
            view.original = stack.enter_context(storing(view, "original", upload.video))
            if motion is not None:
                motion.save(data := io.BytesIO())
                view.motion = stack.enter_context(storing(view, "motion.npz", File(data)))
            if upload.hearing is not None:
                upload.hearing.save(data := io.BytesIO())
                view.hearing = stack.enter_context(storing(view, "hearing.npz", File(data)))
        with transaction.atomic():
            require_consent(inspected[0].view.recording.participant)  # It may have been withdrawn meanwhile.
            yield
