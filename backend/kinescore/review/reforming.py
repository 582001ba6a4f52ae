"""Scoring a recording as another task, or under another form."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from kinescore.accounts.models import User
from kinescore.assessments.models import Recording
from kinescore.core.errors import bad_input_in
from kinescore.protocol.models import FormVersion
from kinescore.protocol.selectors import form_in_force
from kinescore.protocol.services import kept
from kinescore.review.corrections import log_change, stop_to_warn
from kinescore.review.stakes import ratings_of_another_task, ratings_under_another_form
from kinescore.studies.consent import consents_of, require_consent


@transaction.atomic
def change_task(*, recording: Recording, task: str, despite_ratings: bool = False, by: User) -> None:
    require_consent(recording.participant)
    with bad_input_in("task"):
        form = form_in_force(recording.study, task)
    if task == recording.task.name:
        return
    if not despite_ratings:
        lost = recording.would_lose_cues(form.task)
        cues = "The cues aren't those of that task, so they will be set aside." if lost else None
        if warning := " ".join(filter(None, [cues, ratings_of_another_task(recording)])):
            stop_to_warn(f"{warning} Changing back undoes this.")
    _set_form(recording, kept(form), f"Changed the task from “{recording}” to “{form.task.title}”", by)


@dataclass(frozen=True)
class Backlog:
    """A task's recordings that were scored under another form than the one in force."""

    form: FormVersion
    ready: list[Recording]
    other_cues: int
    """How many are left as they are, since they have cues that the form doesn't know."""
    without_consent: int

    @property
    def warning(self) -> str | None:
        recordings = Recording.objects.filter(pk__in=[at.pk for at in self.ready])
        return ratings_under_another_form(recordings, self.form.task)


def under_other_forms(form: FormVersion) -> QuerySet[Recording]:
    of_task = Recording.objects.filter(form__study=form.study, form__task_name=form.task_name)
    return of_task.exclude(form__text=form.text)


def backlog_of(form: FormVersion) -> Backlog:
    recordings = list(under_other_forms(form).select_related("session").prefetch_related("form"))
    consents = consents_of(at.session.participant_id for at in recordings)
    allowed = [at for at in recordings if consents[at.session.participant_id].given]
    ready = [at for at in allowed if not at.would_lose_cues(form.task)]
    return Backlog(form, ready, len(allowed) - len(ready), len(recordings) - len(allowed))


@transaction.atomic
def score_again(*, form: FormVersion, shown: str, despite_ratings: bool = False, by: User) -> Backlog:
    """Move the backlog to the form in force. `shown` names the form that the person agreed to."""
    if shown != str(form):
        raise ValidationError(f"The form in force is now {form}, not {shown}. Check it, and try again.")
    backlog = backlog_of(form)
    if not despite_ratings:
        stop_to_warn(backlog.warning)
    stored = kept(form)
    for recording in backlog.ready:
        _set_form(recording, stored, f"Changed the form from {recording.form} to {stored}", by)
    return backlog


def _set_form(recording: Recording, form: FormVersion, what: str, by: User) -> None:
    recording.form = form
    recording.save(update_fields=["form"])
    log_change(recording, what, by)
