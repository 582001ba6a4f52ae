from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from kinescore.accounts.selectors import user_of
from kinescore.core.errors import bad_input_in
from kinescore.core.forms import posted, refusals_shown_on, require_form_methods
from kinescore.protocol import reading, selectors, services
from kinescore.protocol.editor import FormEditor
from kinescore.protocol.forms import ChoiceForm, FormFileForm
from kinescore.protocol.models import FormVersion
from kinescore.protocol.texts import read_form_file
from kinescore.studies.access import Right, find, find_study, rights_in
from kinescore_ml.tasks.battery import DOMAINS, by_domain


@require_safe
def form_list(request: HttpRequest, pk: UUID) -> HttpResponse:
    study = find_study(user_of(request), pk)
    grouped = by_domain(selectors.tasks_of(study).values())
    context = {
        "study": study,
        "domains": [(DOMAINS[domain], tasks) for domain, tasks in grouped.items()],
        "site_forms": selectors.site_forms(study),
    }
    return render(request, "protocol/form_list.html", context)


@require_form_methods
def form_detail(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    """A `POST` uploads a file."""
    user, uploading = user_of(request), request.method == "POST"
    form = selectors.find_form(user, pk, name, Right.MANAGE if uploading else None)
    upload = FormFileForm(posted(request), request.FILES if uploading else None)
    if upload.is_valid():
        with refusals_shown_on(upload):
            with bad_input_in():
                text = read_form_file(upload.cleaned_data["file"])
            services.load_form(study=form.study, task_name=name, text=text, by=user)
            return _after_change(request, form)
    task = form.task
    context = {
        "study": form.study,
        "rights": rights_in(form.study, user),
        "form": form,
        "task": task,
        "camera": reading.CAMERA[task.view],
        "rules": reading.rules_of(task),
        "bands": [(at, task.form.bands[at.name]) for at in task.measures if at.name in task.form.bands],
        "history": selectors.form_history(form),
        "upload": upload,
    }
    return render(request, "protocol/form.html", context)


@require_form_methods
def edit_form(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    user = user_of(request)
    form = selectors.find_form(user, pk, name, Right.MANAGE)
    editor = FormEditor(posted(request), form)
    if editor.is_valid():
        with refusals_shown_on(editor):
            services.load_form(study=form.study, task_name=name, text=editor.text(), by=user)
            return _after_change(request, form)
    return render(request, "protocol/edit_form.html", {"study": form.study, "form": form, "editor": editor})


@require_POST
def choose_form(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    user = user_of(request)
    form = selectors.find_form(user, pk, name, Right.MANAGE)
    choice = ChoiceForm(request.POST)
    if not choice.is_valid():
        raise BadRequest
    try:
        services.choose_form(study=form.study, task_name=name, **choice.cleaned_data, by=user)
    except ValidationError as refusal:
        raise BadRequest from refusal
    return _after_change(request, form)


@require_safe
def download_form(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    return _as_file(selectors.find_form(user_of(request), pk, name))


@require_safe
def download_version(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _as_file(find(user_of(request), FormVersion, pk))


def _as_file(form: FormVersion) -> HttpResponse:
    disposition = f'attachment; filename="{form.name}-v{form.version}.toml"'
    return HttpResponse(
        form.text,
        content_type="application/toml; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _after_change(request: HttpRequest, before: FormVersion) -> HttpResponse:
    now = selectors.form_in_force(before.study, before.task_name)
    if now.text == before.text:
        messages.info(request, f"Nothing has changed: {now} is still in force.")
    else:
        messages.success(request, f"{now} is now in force for new uploads.")
    return redirect("form", before.study_id, before.task_name)
