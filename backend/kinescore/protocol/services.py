import re
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction

from kinescore.accounts.models import User
from kinescore.core.errors import bad_input_in
from kinescore.protocol.models import FormVersion
from kinescore.protocol.selectors import next_version, site_forms
from kinescore.protocol.texts import completed
from kinescore.studies.models import Study
from kinescore_ml.tasks import Task, all_tasks, get_task, with_form


@transaction.atomic
def load_form(*, study: Study, task_name: str, text: str, by: User) -> None:
    """Put a form in force. It becomes a new version, unless the study has exactly this one already."""
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    with bad_input_in():
        task = with_form(task_name, text)
    # The lock keeps two texts from taking one version.
    Study.objects.select_for_update().filter(pk=study.pk).first()
    form = None if task.form == get_task(task_name).form else _version_of(study, task, text)
    choose_form(study=study, task_name=task_name, form_id=form.pk if form else None, by=by)


@transaction.atomic
def choose_form(*, study: Study, task_name: str, form_id: UUID | None, by: User) -> None:
    """Put one of the study's versions in force, or with None kinescore's own form."""
    form = study.forms.filter(pk=form_id, task_name=task_name, built_in=False).first() if form_id else None
    if form_id and not form:
        raise ValidationError("This study has no such form for this task.")
    if form != site_forms(study).get(task_name):
        study.form_choices.create(task_name=task_name, form=form, by=by)


def kept(form: FormVersion) -> FormVersion:
    """As a row that a recording can point to, and that no later release changes."""
    if same := form.study.forms.filter(task_name=form.task_name, text=form.text).first():
        return same
    form.save()
    return form


def _version_of(study: Study, task: Task, text: str) -> FormVersion:
    name, version = task.form.name, task.form.version
    if any(name == own.form.name for own in all_tasks().values()):
        raise ValidationError(
            f"“{name}” is the name of one of kinescore's own forms. Give yours another `name`."
        )
    if taken := study.forms.filter(name=name, version=version).first():
        if (taken.task_name, taken.task.form) == (task.name, task.form):
            return taken
        raise ValidationError(
            f"This study has {taken} already, with other content. Scores name their form, so a version "
            f"never changes. Set `version` to {next_version(study, name)}."
        )
    for measure in task.measures:
        edges = task.form.bands.get(measure.name)
        if edges and measure.maximum is not None and edges[1] > measure.maximum:
            raise ValidationError(
                f"No child could reach the full band of “{measure.label}”: it begins at {edges[1]:g}, "
                f"and the most that this form allows is {measure.maximum:g}."
            )
    return study.forms.create(
        task_name=task.name, name=name, version=version, text=completed(text, task), built_in=False
    )
