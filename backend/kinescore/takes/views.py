from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kinescore.accounts.selectors import user_of
from kinescore.core.streaming import stored_file_response
from kinescore.studies.access import Right, rights_in
from kinescore.takes.selectors import find_take


@require_safe
def take_detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = user_of(request)
    take = find_take(user, pk, Right.SEE_VIDEO)
    return render(request, "takes/take.html", {"take": take, "rights": rights_in(take.study, user)})


@require_safe
def video(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    take = find_take(user_of(request), pk, Right.SEE_VIDEO)
    return stored_file_response(request, take.review_copy.name, "video/mp4")
