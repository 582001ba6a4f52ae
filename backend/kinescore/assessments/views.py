from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from kinescore.accounts.selectors import user_of
from kinescore.assessments import services
from kinescore.assessments.forms import SessionForm
from kinescore.assessments.models import Session
from kinescore.assessments.selectors import find_view
from kinescore.core.forms import posted, refusals_shown_on, require_form_methods
from kinescore.core.streaming import stored_file_response
from kinescore.studies.access import Right, find, rights_in
from kinescore.studies.consent import consent_of
from kinescore.studies.models import Participant


@require_form_methods
def new_session(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    participant = find(user, Participant, pk, Right.RECORD)
    form = SessionForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(services.open_session(participant=participant, **form.cleaned_data, by=user))
    return render(request, "assessments/session_form.html", {"form": form, "participant": participant})


@require_safe
def session_detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    session = find(user, Session, pk)
    participant = session.participant
    context = {
        "session": session,
        "participant": participant,
        "rights": rights_in(participant.study, user),
        "consent": consent_of(participant),
    }
    return render(request, "assessments/session.html", context)


@require_safe
def video(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    view = find_view(user_of(request), pk, Right.SEE_VIDEO)
    return stored_file_response(request, view.review_copy.name, "video/mp4")
