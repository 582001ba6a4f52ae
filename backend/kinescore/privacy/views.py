from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from kinescore.accounts.selectors import user_of
from kinescore.assessments.models import Recording
from kinescore.core.forms import require_form_methods
from kinescore.privacy import services
from kinescore.studies.access import Right, find, find_study


@require_form_methods
def remove_recording(request: HttpRequest, pk: UUID) -> HttpResponse:
    # Not `find_recording`: removal must stay possible after consent is withdrawn.
    recording = find(user_of(request), Recording, pk, Right.RECORD)
    if request.method != "POST":
        return render(request, "privacy/remove_recording.html", {"recording": recording})
    services.remove_recording(recording=recording)
    messages.success(request, "The recording is removed, with its files, scores and ratings.")
    return redirect(recording.session)


@require_form_methods
def delete_study(request: HttpRequest, pk: UUID) -> HttpResponse:
    study = find_study(user_of(request), pk, Right.MANAGE)
    if request.method != "POST":
        services.require_simulated(study)
        return render(request, "privacy/delete_study.html", {"study": study})
    services.delete_simulated_study(study=study)
    messages.success(request, "The demo study is deleted.")
    return redirect("home")
