"""Taking in videos. A front video and a side video pass the same checks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.files import room_for_upload_bytes, storing
from kinescore.assessments.models import Angle, Recording, Session, View
from kinescore.core.errors import bad_input_in
from kinescore.protocol.selectors import form_in_force
from kinescore.protocol.services import kept
from kinescore.studies.consent import require_consent
from kinescore_ml.tasks import Cue, check_cues_fit
from kinescore_ml.video import MAX_BYTES, probe

VIDEO_TOO_LARGE = f"A video can be {MAX_BYTES / 10**9:g} GB at most."
FIELDS: Mapping[str, str] = {Angle.FRONT: "video", Angle.SIDE: "side_video"}
"""The field that a refusal of each video is shown beside."""


@dataclass(frozen=True)
class Upload:
    angle: Angle
    video: "File[bytes]"
    """It must lie on disk."""
    mirrored: bool = False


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


def require_no_side_view(recording: Recording) -> None:
    if recording.views.filter(angle=Angle.SIDE).exists():
        raise ValidationError({FIELDS[Angle.SIDE]: "This recording has a side video. Remove that one first."})


@contextmanager
def adding_recording(
    *, session: Session, task_name: str, cues: Sequence[Cue], uploads: Sequence[Upload], by: User | None
) -> Iterator[Recording]:
    """Check and store the videos, front one first. The block runs in the transaction that adds the rows."""
    require_consent(session.participant)
    recording = Recording(session=session, cue_rows=[list(cue) for cue in cues])
    views = [_inspect(recording, upload, by) for upload in uploads]
    recording.duration_s = views[0].duration_s
    with bad_input_in("cues"):
        check_cues_fit(cues, recording.duration_s)
    with _stored(views, uploads):
        recording.form = kept(form_in_force(session.participant.study, task_name))
        recording.save()
        View.objects.bulk_create(views)
        yield recording


@contextmanager
def adding_side_view(*, recording: Recording, upload: Upload, by: User) -> Iterator[View]:
    """As `adding_recording`, for a recording that exists."""
    require_consent(recording.participant)
    view = _inspect(recording, upload, by)
    with _stored([view], [upload]):
        require_no_side_view(recording)
        view.save()
        yield view


def _check_size(angle: Angle, size_bytes: int) -> None:
    if size_bytes == 0:
        raise ValidationError({FIELDS[angle]: "This file is empty."})
    if size_bytes > MAX_BYTES:
        raise ValidationError({FIELDS[angle]: VIDEO_TOO_LARGE})


def _inspect(recording: Recording, upload: Upload, by: User | None) -> View:
    _check_size(upload.angle, upload.video.size)
    with bad_input_in(FIELDS[upload.angle]):
        info = probe(Path(cast(IO[bytes], upload.video.file).name))
    return View(
        recording=recording,
        angle=upload.angle,
        duration_s=info.duration_s,
        width=info.width,
        height=info.height,
        mirrored=upload.mirrored,
        uploaded_by=by,
    )


@contextmanager
def _stored(views: Sequence[View], uploads: Sequence[Upload]) -> Iterator[None]:
    with ExitStack() as stack:
        for view, upload in zip(views, uploads, strict=True):
            view.original = stack.enter_context(storing(view, "original", upload.video))
        with transaction.atomic():
            require_consent(views[0].recording.participant)  # It may have been withdrawn meanwhile.
            yield
