from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from kinescore.accounts.selectors import user_of
from kinescore.assessments.selectors import find_recording
from kinescore.studies.access import Right, rights_in


@require_safe
def recording_detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    recording = find_recording(user, pk)
    may_remove = Right.RECORD in rights_in(recording.study, user)
    context = {
        "recording": recording,
        "task": recording.task,
        "remove_url": reverse("remove-recording", args=[pk]) if may_remove else None,
    }
    return render(request, "review/recording.html", context)
