"""Every call that changes a recording answers with the whole of it, so a page never computes a score."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_200_OK, HTTP_201_CREATED

from kinescore.accounts.selectors import user_of
from kinescore.assessments.models import Recording, Session
from kinescore.assessments.selectors import find_recording
from kinescore.assessments.serializers import UploadSerializer
from kinescore.core.api import validated
from kinescore.inference.models import Prediction, Segment
from kinescore.inference.services import retry_failed_jobs, submit_recording
from kinescore.review import services
from kinescore.review.results import result_of
from kinescore.review.serializers import RatingSerializer, RecordingSerializer
from kinescore.studies.access import Right, find, rights_in


def answer(request: Request, recording: Recording, status: int = HTTP_200_OK) -> Response:
    context = {"rights": rights_in(recording.study, user_of(request))}
    return Response(RecordingSerializer(result_of(recording), context=context).data, status)


@extend_schema(request=UploadSerializer, responses={201: RecordingSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, pk: UUID) -> Response:
    """Add a video or a motion file to a session, and start scoring it."""
    user = user_of(request)
    session = find(user, Session, pk, Right.RECORD)
    given = validated(UploadSerializer, request, study=session.participant.study)
    recording = submit_recording(session=session, **given, by=user)
    return answer(request, recording, HTTP_201_CREATED)


@extend_schema(responses=RecordingSerializer)
@api_view(["GET"])
def recording_detail(request: Request, pk: UUID) -> Response:
    """A recording with its jobs, segments and present scores."""
    return answer(request, find_recording(user_of(request), pk))


@extend_schema(request=RatingSerializer, responses={201: RecordingSerializer})
@api_view(["POST"])
def rate(request: Request, pk: UUID) -> Response:
    """Accept or correct one segment. Earlier ratings stay in its history."""
    user = user_of(request)
    segment = find(user, Segment, pk)
    recording = find_recording(user, segment.prediction.recording_id, Right.RATE)
    services.rate_segment(segment=segment, **validated(RatingSerializer, request), by=user)
    return answer(request, recording, HTTP_201_CREATED)


@extend_schema(request=None, responses=RecordingSerializer)
@api_view(["POST"])
def accept(request: Request, pk: UUID) -> Response:
    """Accept every segment of a prediction that nobody has rated, unless the prediction is out of date."""
    user = user_of(request)
    prediction = find(user, Prediction, pk)
    recording = find_recording(user, prediction.recording_id, Right.RATE)
    services.accept_unrated_segments(prediction=prediction, by=user)
    return answer(request, recording)


@extend_schema(request=None, responses=RecordingSerializer)
@api_view(["POST"])
def retry(request: Request, pk: UUID) -> Response:
    """Queue the recording's failed jobs again."""
    recording = find_recording(user_of(request), pk, Right.RATE)
    retry_failed_jobs(recording=recording)
    return answer(request, recording)
