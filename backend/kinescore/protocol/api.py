from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kinescore.accounts.selectors import user_of
from kinescore.core.api import validated
from kinescore.core.errors import bad_input_in
from kinescore.protocol import selectors, services
from kinescore.protocol.models import FormChoice, FormVersion
from kinescore.protocol.texts import read_form_file
from kinescore.studies.access import Right


class FormChoiceSerializer(serializers.Serializer[FormChoice]):
    form_id = serializers.UUIDField(allow_null=True, help_text="Null for kinescore's own form.")
    form = serializers.CharField(allow_null=True, read_only=True)
    by = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class FormSerializer(serializers.Serializer[FormVersion]):
    """The form that is in force for a task."""

    task = serializers.CharField(source="task_name")
    name = serializers.CharField()
    version = serializers.IntegerField()
    built_in = serializers.BooleanField()
    text = serializers.CharField(help_text="TOML.")
    history = serializers.SerializerMethodField()

    @extend_schema_field(FormChoiceSerializer(many=True))
    def get_history(self, form: FormVersion) -> Any:
        return [FormChoiceSerializer(choice).data for choice in selectors.form_history(form)]


class NewFormSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(required=False, trim_whitespace=False, help_text="TOML.")
    file = serializers.FileField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either `text` or `file`.")
        with bad_input_in("file"):
            return attrs if "text" in attrs else {"text": read_form_file(attrs["file"])}


@extend_schema(methods=["GET"], responses=FormSerializer)
@extend_schema(methods=["POST"], request=NewFormSerializer, responses=FormSerializer)
@extend_schema(methods=["PUT"], request=FormChoiceSerializer, responses=FormSerializer)
@api_view(["GET", "POST", "PUT"])
@parser_classes([JSONParser, MultiPartParser])
def form(request: Request, pk: UUID, name: str) -> Response:
    """A task's form in a study. `POST` loads another, and `PUT` goes back to an earlier one."""
    user = user_of(request)
    study = selectors.find_form(user, pk, name, None if request.method == "GET" else Right.MANAGE).study
    if request.method == "POST":
        services.load_form(study=study, task_name=name, **validated(NewFormSerializer, request), by=user)
    elif request.method == "PUT":
        services.choose_form(study=study, task_name=name, **validated(FormChoiceSerializer, request), by=user)
    return Response(FormSerializer(selectors.form_in_force(study, name)).data)
