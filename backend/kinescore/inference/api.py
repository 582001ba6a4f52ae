from contextlib import suppress
from uuid import UUID

import numpy as np
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, renderer_classes
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from kinescore.accounts.selectors import user_of
from kinescore.assessments.selectors import find_view
from kinescore.core.streaming import stored_file_response
from kinescore.inference.heard import omissions
from kinescore.inference.models import Pose, Survey
from kinescore.inference.serializers import HearingSerializer, PoseSerializer
from kinescore.studies.access import Right
from kinescore_ml.pose import BONES, PoseSequence
from kinescore_ml.pose.sequence import HAND_COLUMNS, HAND_PARTS

BINARY = "application/octet-stream"

# A hand's joints are its wrist, and then four for each finger, from the base to the tip.
_FINGER_BONES = [
    [hand.start + (0 if joint % 4 == 1 else joint - 1), hand.start + joint]
    for hand in HAND_COLUMNS
    for joint in range(1, len(HAND_PARTS))
]


class AnyAcceptRenderer(JSONRenderer):
    """Lets a client ask for the binary type. Only errors pass through a renderer, and they stay JSON."""

    media_type = BINARY


def _sequence(request: Request, pk: UUID) -> PoseSequence:
    """The view's present pose. Scoring again can replace it at any moment, also between its row and file."""
    view = find_view(user_of(request), pk)
    with suppress(FileNotFoundError):
        return get_object_or_404(Pose, view=view).load()
    return get_object_or_404(Pose, view=view).load()


def _ball_in(sequence: PoseSequence) -> list[list[float] | None] | None:
    if sequence.ball_xy is None:
        return None
    return [None if np.isnan(at).any() else at.tolist() for at in sequence.ball_xy.astype(float).round(1)]


@extend_schema(responses=PoseSerializer)
@api_view(["GET"])
def pose(request: Request, pk: UUID) -> Response:
    """The skeleton, and when each frame appears."""
    sequence = _sequence(request, pk)
    width, height = sequence.image_size
    bones = [[sequence.joints.index(joint) for joint in bone] for bone in BONES]
    outline = {
        "joints": sequence.joints,
        "bones": bones + _FINGER_BONES if sequence.has_hands else bones,
        "ball_xy": _ball_in(sequence),
        "width": width,
        "height": height,
        "time_s": sequence.time_s.tolist(),
        "frames_url": reverse("api-pose-frames", args=[pk]),
    }
    return Response(PoseSerializer(outline).data)


@extend_schema(responses={(200, BINARY): OpenApiTypes.BINARY})
@api_view(["GET"])
@renderer_classes([JSONRenderer, AnyAcceptRenderer])
def pose_frames(request: Request, pk: UUID) -> HttpResponse:
    """Little-endian float32 [frame, joint, 6]: image x, y; metres x, y, z; confidence. A gap is NaN."""
    sequence = _sequence(request, pk)
    frames = np.dstack([sequence.image_xy, sequence.xyz_m, sequence.confidence])
    return HttpResponse(frames.astype("<f4").tobytes(), content_type=BINARY)


@extend_schema(responses={(200, BINARY): OpenApiTypes.BINARY})
@api_view(["GET"])
@renderer_classes([JSONRenderer, AnyAcceptRenderer])
def boxes(request: Request, pk: UUID) -> HttpResponseBase:
    """Little-endian float32 [frame, person, 4]: left, top, right, bottom in pixels. Out of view is NaN."""
    survey = get_object_or_404(Survey, view=find_view(user_of(request), pk))
    return stored_file_response(request, survey.boxes.name, BINARY)


@extend_schema(responses=HearingSerializer)
@api_view(["GET"])
def hearing(request: Request, pk: UUID) -> Response:
    """What the sound track holds, and what of it the recording's task leaves out."""
    view = find_view(user_of(request), pk, Right.SEE_VIDEO)
    if not view.hearing:
        raise Http404
    heard = view.load_hearing()
    outline = {
        "words": heard.words,
        "beats_s": heard.beats_s.tolist(),
        "left_out": omissions(heard, view.recording.task),
    }
    return Response(HearingSerializer(outline).data)
