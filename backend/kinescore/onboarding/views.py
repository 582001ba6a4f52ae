from uuid import UUID

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from kinescore.accounts.selectors import any_account_exists, user_of
from kinescore.core.forms import posted, refusals_shown_on, require_form_methods
from kinescore.onboarding import demo
from kinescore.onboarding.forms import FirstAccountForm
from kinescore.onboarding.services import create_first_account, setup_token
from kinescore.studies.access import Right, find_study


@login_not_required
@require_form_methods
@sensitive_post_parameters("password")
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if any_account_exists() or not constant_time_compare(token, setup_token()):
        raise Http404
    form = FirstAccountForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            login(request, create_first_account(**form.cleaned_data))
            return redirect("home")
    return render(request, "onboarding/setup.html", {"form": form})


@require_POST
def add_cohort(request: HttpRequest, pk: UUID) -> HttpResponse:
    study = find_study(user_of(request), pk, Right.MANAGE)
    demo.add_cohort(study)
    messages.success(request, "The simulated cohort is added, and its recordings are being scored.")
    return redirect(study)
