"""Every call that changes a take answers with the whole of it."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_200_OK, HTTP_201_CREATED, HTTP_204_NO_CONTENT

from kinescore.accounts.selectors import user_of
from kinescore.assessments.models import Angle, Part, Session, Take
from kinescore.assessments.uploads import check_upload
from kinescore.core.api import validated
from kinescore.studies.access import Right, find, rights_in
from kinescore.takes import services
from kinescore.takes.selectors import Standing, find_part, find_take
from kinescore.takes.serializers import (
    TakeCheckSerializer,
    TakePartSerializer,
    TakeSerializer,
    TakeUploadSerializer,
)


def _answer(request: Request, take: Take, status: int = HTTP_200_OK) -> Response:
    context = {"rights": rights_in(take.study, user_of(request))}
    return Response(TakeSerializer(Standing.of(take), context=context).data, status)


@extend_schema(request=TakeCheckSerializer, responses={204: None})
@api_view(["POST"])
def check(request: Request, pk: UUID) -> Response:
    """Learn whether a take would be refused, before sending it."""
    session = find(user_of(request), Session, pk, Right.RECORD)
    size_bytes = validated(TakeCheckSerializer, request)["size_bytes"]
    check_upload(session=session, sizes_bytes={Angle.FRONT: size_bytes})
    return Response(status=HTTP_204_NO_CONTENT)


@extend_schema(request=TakeUploadSerializer, responses={201: TakeSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, pk: UUID) -> Response:
    """Add a video of several tasks to a session, and start looking for its parts."""
    user = user_of(request)
    session = find(user, Session, pk, Right.RECORD)
    take = services.submit_take(session=session, **validated(TakeUploadSerializer, request), by=user)
    return _answer(request, take, HTTP_201_CREATED)


@extend_schema(responses=TakeSerializer)
@api_view(["GET"])
def take_detail(request: Request, pk: UUID) -> Response:
    """A take with its jobs and parts."""
    return _answer(request, find_take(user_of(request), pk, Right.SEE_VIDEO))


@extend_schema(request=TakePartSerializer, responses={201: TakeSerializer})
@api_view(["POST"])
def add_part(request: Request, pk: UUID) -> Response:
    """Add a part that wasn't proposed."""
    take = find_take(user_of(request), pk, Right.RECORD)
    services.save_part(part=Part(take=take), **validated(TakePartSerializer, request))
    return _answer(request, take, HTTP_201_CREATED)


@extend_schema(request=TakePartSerializer, responses={200: TakeSerializer})
@api_view(["PUT", "DELETE"])
def change_part(request: Request, pk: UUID) -> Response:
    """Change a part's task and ends, or remove it."""
    part = find_part(user_of(request), pk, Right.RECORD)
    if request.method == "DELETE":
        services.remove_part(part=part)
    else:
        services.save_part(part=part, **validated(TakePartSerializer, request))
    return _answer(request, part.take)


@extend_schema(request=None, responses=TakeSerializer)
@api_view(["POST"])
def confirm(request: Request, pk: UUID) -> Response:
    """Cut each part that isn't confirmed yet into a recording of the session."""
    user = user_of(request)
    take = find_take(user, pk, Right.RECORD)
    services.confirm_parts(take=take, by=user)
    return _answer(request, take)


@extend_schema(request=None, responses=TakeSerializer)
@api_view(["POST"])
def retry(request: Request, pk: UUID) -> Response:
    """Queue the take's failed jobs again."""
    take = find_take(user_of(request), pk, Right.RATE)
    services.retry_take(take=take)
    return _answer(request, take)
