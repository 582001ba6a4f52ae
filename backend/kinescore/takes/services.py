"""Each edit is stored at once, and the parts of a take never overlap."""

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.models import Angle, Part, Session, Take
from kinescore.assessments.uploads import Upload, adding_take
from kinescore.core.errors import bad_input_in
from kinescore.inference.models import Job
from kinescore.inference.queue import announce, requeue
from kinescore.inference.selectors import Work
from kinescore.protocol.selectors import form_in_force
from kinescore.studies.consent import require_consent

MIN_PART_S = 1.0
_ROUNDING_S = 0.01
"""Times are shown in hundredths, so the take's end as shown can lie just past the true one."""


def submit_take(*, session: Session, video: "File[bytes]", mirrored: bool = False, by: User | None) -> Take:
    with adding_take(session=session, upload=Upload(Angle.FRONT, video, mirrored), by=by) as take:
        for kind in (Job.Kind.SURVEY, Job.Kind.VIDEO):
            announce(take.jobs.create(kind=kind))
    return take


@transaction.atomic
def save_part(*, part: Part, task_name: str, start_s: float, end_s: float) -> None:
    """Add a part, or change one that isn't confirmed."""
    take = part.take
    _begin_edit(take)
    if Job.objects.filter(part=part.pk).exists():
        raise ValidationError("This part is confirmed, so it can't be changed.")
    with bad_input_in("task"):
        form_in_force(take.study, task_name)
    if not (start_s >= 0 and end_s <= take.duration_s + _ROUNDING_S):
        raise ValidationError(f"A part must lie within the take, which lasts {take.duration_s:.2f} s.")
    if end_s - start_s < MIN_PART_S:
        raise ValidationError(f"A part must end at least {MIN_PART_S:g} s after it starts.")
    for number, other in enumerate(take.parts.all(), start=1):
        if other != part and other.start_s < end_s and start_s < other.end_s:
            raise ValidationError(f"This would overlap part {number}. Trim or remove that one first.")
    part.task_name, part.start_s, part.end_s = task_name, start_s, end_s
    part.save()


@transaction.atomic
def remove_part(*, part: Part) -> None:
    _begin_edit(part.take)
    if Part.objects.filter(pk=part.pk).exclude(recording=None).exists():
        raise ValidationError("This part is a recording now. Remove that recording instead.")
    Part.objects.filter(pk=part.pk).delete()


@transaction.atomic
def confirm_parts(*, take: Take, by: User) -> None:
    """Have every part cut out that isn't confirmed yet. A second call does nothing."""
    _begin_edit(take)
    if not take.parts.exists():
        raise ValidationError("There are no parts to confirm. Add one first.")
    for part in take.parts.filter(job=None):
        part.confirmed_by = by
        part.save(update_fields=["confirmed_by"])
        announce(take.jobs.create(kind=Job.Kind.VIDEO, part=part))


def retry_take(*, take: Take) -> None:
    requeue(take.jobs.filter(state=Job.State.FAILED), attempts=0, error="")


def _begin_edit(take: Take) -> None:
    """The update also locks the take, so that two edits can't each miss the other's overlap."""
    Take.objects.filter(pk=take.pk).update(edited=True)
    require_consent(take.participant)
    if Work.of(take.jobs.all()).job.unfinished:
        raise ValidationError("The parts of this take are still being looked for.")
