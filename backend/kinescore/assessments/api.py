from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import api_view, parser_classes
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kinescore.accounts.selectors import user_of
from kinescore.assessments import uploads
from kinescore.assessments.models import Angle, Session
from kinescore.assessments.selectors import find_recording
from kinescore.assessments.serializers import CueFileSerializer, TaskSerializer, UploadCheckSerializer
from kinescore.core.api import validated
from kinescore.core.errors import bad_input_in
from kinescore.protocol.selectors import find_form, tasks_of
from kinescore.studies.access import Right, find, find_study
from kinescore_ml.tasks import all_tasks, read_cues


@extend_schema(responses=TaskSerializer(many=True))
@api_view(["GET"])
def task_list(request: Request) -> Response:
    """The tasks that can be scored, as kinescore's own forms set them up."""
    return Response([TaskSerializer(task).data for task in all_tasks().values()])


@extend_schema(responses=TaskSerializer(many=True))
@api_view(["GET"])
def study_tasks(request: Request, pk: UUID) -> Response:
    """The tasks in the battery's order, as the study's forms set them up."""
    tasks = tasks_of(find_study(user_of(request), pk))
    return Response([TaskSerializer(task).data for task in tasks.values()])


@extend_schema(request=CueFileSerializer, responses=CueFileSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def read_cue_file(request: Request, name: str) -> Response:
    """Read a cue file, and store nothing."""
    if name not in all_tasks():
        raise NotFound("There is no such task.")
    given, task = validated(CueFileSerializer, request), all_tasks()[name]
    if "recording" in given:
        task = find_recording(user_of(request), given["recording"]).task
    elif "study" in given:
        task = find_form(user_of(request), given["study"], name).task
    with bad_input_in("file"):
        cues = read_cues(given["file"].read(), task)
    return Response(CueFileSerializer({"cues": cues}).data)


@extend_schema(request=UploadCheckSerializer, responses={204: None})
@api_view(["POST"])
def check_upload(request: Request, pk: UUID) -> Response:
    """Learn whether an upload would be refused, before sending the video."""
    session = find(user_of(request), Session, pk, Right.RECORD)
    upload = validated(UploadCheckSerializer, request, study=session.participant.study)
    sizes_bytes = {Angle.FRONT: upload["size_bytes"]}
    if "side_size_bytes" in upload:
        sizes_bytes[Angle.SIDE] = upload["side_size_bytes"]
    uploads.check_upload(session=session, sizes_bytes=sizes_bytes)
    return Response(status=status.HTTP_204_NO_CONTENT)
