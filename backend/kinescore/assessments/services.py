import datetime
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from kinescore.accounts.models import User
from kinescore.assessments.files import storing
from kinescore.assessments.models import Recording, Session
from kinescore.core.errors import bad_input_in
from kinescore.studies.consent import require_consent
from kinescore.studies.models import Participant
from kinescore_ml.tasks import Cue, Task, check_cues_fit
from kinescore_ml.video import MAX_BYTES, probe

VIDEO_TOO_LARGE = f"A video can be {MAX_BYTES / 10**9:g} GB at most."


@transaction.atomic
def open_session(*, participant: Participant, date: datetime.date, by: User | None) -> Session:
    require_consent(participant)
    if date > timezone.localdate():
        raise ValidationError({"date": "A session can't be in the future."})
    if participant.birth_date and date < participant.birth_date:
        raise ValidationError({"date": "This is before the child's birth date."})
    return participant.sessions.create(date=date, opened_by=by)


def check_upload(*, session: Session, size_bytes: int) -> None:
    """The refusals that don't need the video itself, so that a page can ask before a long upload."""
    require_consent(session.participant)
    if size_bytes == 0:
        raise ValidationError({"video": "This file is empty."})
    if size_bytes > MAX_BYTES:
        raise ValidationError({"video": VIDEO_TOO_LARGE})


@contextmanager
def adding_recording(
    *, session: Session, task: Task, cues: Sequence[Cue], video: "File[bytes]", by: User | None
) -> Iterator[Recording]:
    """Check and store a video that lies on disk. The block runs in the transaction that adds the row."""
    check_upload(session=session, size_bytes=video.size)
    with bad_input_in("video"):
        info = probe(Path(cast(IO[bytes], video.file).name))
    with bad_input_in("cues"):
        check_cues_fit(cues, info.duration_s)
    recording = Recording(
        session=session,
        task_name=task.name,
        cue_rows=[list(cue) for cue in cues],
        duration_s=info.duration_s,
        width=info.width,
        height=info.height,
        uploaded_by=by,
    )
    with storing(recording.pk, "original", video) as name, transaction.atomic():
        require_consent(session.participant)  # It may have been withdrawn while the file was stored.
        recording.original = name
        recording.save()
        yield recording
