from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from kinescore.accounts.selectors import user_of
from kinescore.assessments.selectors import find_session
from kinescore.battery import services
from kinescore.battery.forms import MarkForm
from kinescore.core.forms import posted, refusals_shown_on, require_form_methods
from kinescore.protocol.selectors import tasks_of
from kinescore.studies.access import Right


@require_form_methods
def mark_task(request: HttpRequest, pk: UUID, name: str) -> HttpResponse:
    user = user_of(request)
    session = find_session(user, pk, Right.RECORD)
    if not (task := tasks_of(session.participant.study).get(name)):
        raise Http404
    form = MarkForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            services.mark_task(session=session, task_name=name, **form.cleaned_data, by=user)
            return redirect(f"{session.get_absolute_url()}#domain-{task.domain}")
    history = session.marks.filter(task_name=name).select_related("by")
    context = {"form": form, "session": session, "task": task, "history": history}
    return render(request, "battery/mark.html", context)
