"""Calls that change what a recording is scored from. Each answers with the recording, its job queued."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_201_CREATED, HTTP_204_NO_CONTENT

from kinescore.accounts.selectors import user_of
from kinescore.assessments.selectors import find_recording, find_view
from kinescore.core.api import validated
from kinescore.core.errors import bad_input_in
from kinescore.protocol.selectors import find_form
from kinescore.review import corrections, reforming
from kinescore.review.api import answer
from kinescore.review.serializers import RecordingSerializer
from kinescore.studies.access import Right
from kinescore_ml.tasks import parse_cues


class CorrectionSerializer(serializers.Serializer[Any]):
    despite_ratings = serializers.BooleanField(
        required=False, help_text="Make the change, although it was refused with a warning about ratings."
    )


class PeopleSerializer(CorrectionSerializer):
    people = serializers.ListField(child=serializers.IntegerField(), allow_empty=False)

    def validate_people(self, numbers: list[int]) -> list[int]:
        return [number - 1 for number in numbers]


class MirroredSerializer(CorrectionSerializer):
    mirrored = serializers.BooleanField()


class OffsetSerializer(CorrectionSerializer):
    offset_s = serializers.FloatField()


class CuesSerializer(CorrectionSerializer):
    cues = serializers.CharField(allow_blank=True, trim_whitespace=False, help_text="CSV text.")


class TaskChangeSerializer(CorrectionSerializer):
    task = serializers.CharField()


class ScoreAgainSerializer(CorrectionSerializer):
    form = serializers.CharField(source="shown", help_text="The form in force, as `name@version`.")


class BacklogSerializer(serializers.Serializer[reforming.Backlog]):
    queued = serializers.SerializerMethodField()
    other_cues = serializers.IntegerField(help_text="Left as they are: the form doesn't know their cues.")
    without_consent = serializers.IntegerField()

    def get_queued(self, backlog: reforming.Backlog) -> int:
        return len(backlog.ready)


class SideCheckSerializer(CorrectionSerializer):
    size_bytes = serializers.IntegerField(min_value=0)


class SideUploadSerializer(CorrectionSerializer):
    side_video = serializers.FileField(allow_empty_file=True)
    side_mirrored = serializers.BooleanField(required=False)


@extend_schema(request=PeopleSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def people(request: Request, pk: UUID) -> Response:
    """Say which of a view's people is the child: several, if the child was taken for several."""
    view = find_view(user_of(request), pk, Right.RATE)
    corrections.follow_people(view=view, **validated(PeopleSerializer, request), by=user_of(request))
    return answer(request, view.recording)


@extend_schema(request=MirroredSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def mirrored(request: Request, pk: UUID) -> Response:
    """Say whether a view's picture is a mirror image."""
    view = find_view(user_of(request), pk, Right.RATE)
    corrections.set_mirrored(view=view, **validated(MirroredSerializer, request), by=user_of(request))
    return answer(request, view.recording)


@extend_schema(request=OffsetSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def offset(request: Request, pk: UUID) -> Response:
    """Set or confirm when a side view starts, on the front view's clock."""
    view = find_view(user_of(request), pk, Right.RATE)
    corrections.set_offset(view=view, **validated(OffsetSerializer, request), by=user_of(request))
    return answer(request, view.recording)


@extend_schema(request=CuesSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def cues(request: Request, pk: UUID) -> Response:
    """Replace a recording's cues. Giving those that were heard confirms them."""
    recording = find_recording(user_of(request), pk, Right.RATE)
    change = validated(CuesSerializer, request)
    with bad_input_in("cues"):
        change["cues"] = parse_cues(change["cues"], recording.task)
    corrections.set_cues(recording=recording, **change, by=user_of(request))
    return answer(request, recording)


@extend_schema(request=CorrectionSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def heard_cues(request: Request, pk: UUID) -> Response:
    """Take a recording's cues from its sound track."""
    user = user_of(request)
    recording = find_recording(user, pk, Right.RATE)
    corrections.use_heard_cues(recording=recording, **validated(CorrectionSerializer, request), by=user)
    return answer(request, recording)


@extend_schema(request=TaskChangeSerializer, responses=RecordingSerializer)
@api_view(["PUT"])
def task(request: Request, pk: UUID) -> Response:
    """Score a recording as another task, under the form that is in force for that."""
    user = user_of(request)
    recording = find_recording(user, pk, Right.RECORD)
    reforming.change_task(recording=recording, **validated(TaskChangeSerializer, request), by=user)
    return answer(request, recording)


@extend_schema(request=ScoreAgainSerializer, responses=BacklogSerializer)
@api_view(["POST"])
def score_again(request: Request, pk: UUID, name: str) -> Response:
    """Score a study's recordings of a task again, under the form that is in force."""
    user = user_of(request)
    form = find_form(user, pk, name, Right.MANAGE)
    backlog = reforming.score_again(form=form, **validated(ScoreAgainSerializer, request), by=user)
    return Response(BacklogSerializer(backlog).data)


@extend_schema(request=SideCheckSerializer, responses={204: None})
@api_view(["POST"])
def check_side(request: Request, pk: UUID) -> Response:
    """Learn whether a side video would be refused, before sending it."""
    recording = find_recording(user_of(request), pk, Right.RECORD)
    corrections.check_side_view(recording=recording, **validated(SideCheckSerializer, request))
    return Response(status=HTTP_204_NO_CONTENT)


@extend_schema(request=SideUploadSerializer, responses={201: RecordingSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_side(request: Request, pk: UUID) -> Response:
    """Add a side video to a recording."""
    user = user_of(request)
    recording = find_recording(user, pk, Right.RECORD)
    corrections.add_side_view(recording=recording, **validated(SideUploadSerializer, request), by=user)
    return answer(request, recording, HTTP_201_CREATED)
