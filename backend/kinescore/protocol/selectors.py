from uuid import UUID

from django.db.models import Max, QuerySet
from django.http import Http404

from kinescore.accounts.models import User
from kinescore.protocol.models import FormChoice, FormVersion
from kinescore.protocol.texts import own_text
from kinescore.studies.access import Right, find_study
from kinescore.studies.models import Study
from kinescore_ml.tasks import Task, all_tasks, get_task
from kinescore_ml.tasks.battery import by_domain


def site_forms(study: Study) -> dict[str, FormVersion]:
    """By task, the forms in force that are not kinescore's own."""
    newest = study.form_choices.order_by().values("task_name").annotate(last=Max("id")).values("last")
    choices = FormChoice.objects.filter(pk__in=newest).select_related("form")
    return {choice.task_name: choice.form for choice in choices if choice.form}


def tasks_of(study: Study) -> dict[str, Task]:
    """Every task, in the battery's order, as the form in force sets it up."""
    own = {task.name: task for tasks in by_domain(all_tasks().values()).values() for task in tasks}
    return own | {name: form.task for name, form in site_forms(study).items()}


def form_in_force(study: Study, task_name: str) -> FormVersion:
    """kinescore's own comes unsaved: see `services.kept`."""
    if form := site_forms(study).get(task_name):
        return form
    own = get_task(task_name).form
    return FormVersion(
        study=study,
        task_name=task_name,
        name=own.name,
        version=own.version,
        text=own_text(task_name),
        built_in=True,
    )


def find_form(user: User, study_id: UUID, task_name: str, right: Right | None = None) -> FormVersion:
    study = find_study(user, study_id, right)
    if task_name not in all_tasks():
        raise Http404("There is no such task.")
    return form_in_force(study, task_name)


def form_history(form: FormVersion) -> QuerySet[FormChoice]:
    return form.study.form_choices.filter(task_name=form.task_name).select_related("form", "by")


def next_version(study: Study, name: str) -> int:
    last: int = study.forms.filter(name=name).aggregate(last=Max("version", default=0))["last"]
    return last + 1
