from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_200_OK, HTTP_201_CREATED

from kinescore.accounts.selectors import user_of
from kinescore.assessments.models import Session
from kinescore.assessments.selectors import find_session
from kinescore.battery.overview import overview_of
from kinescore.battery.serializers import BatterySerializer, MarkSerializer
from kinescore.battery.services import mark_task
from kinescore.core.api import validated
from kinescore.studies.access import Right, rights_in


def _answer(request: Request, session: Session, status: int = HTTP_200_OK) -> Response:
    context = {"rights": rights_in(session.participant.study, user_of(request))}
    return Response(BatterySerializer(overview_of(session), context=context).data, status)


@extend_schema(responses=BatterySerializer)
@api_view(["GET"])
def battery(request: Request, pk: UUID) -> Response:
    """Where each task stands in a session, and the domain and total scores."""
    return _answer(request, find_session(user_of(request), pk))


@extend_schema(request=MarkSerializer, responses={201: BatterySerializer})
@api_view(["POST"])
def mark(request: Request, pk: UUID) -> Response:
    """Mark a task as refused or not given, or take its mark away. Earlier marks stay in the history."""
    user = user_of(request)
    session = find_session(user, pk, Right.RECORD)
    mark_task(session=session, **validated(MarkSerializer, request), by=user)
    return _answer(request, session, HTTP_201_CREATED)
