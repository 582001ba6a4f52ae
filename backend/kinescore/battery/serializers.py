from typing import Any, get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from kinescore.battery.models import Mark
from kinescore.battery.overview import Overview, Row
from kinescore.studies.access import Right
from kinescore_ml.tasks.battery import Composite, Missing, Part

MISSING = get_args(Missing)


class MarkSerializer(serializers.Serializer[Mark]):
    task = serializers.CharField(source="task_name")
    reason = serializers.ChoiceField(Mark.Reason.values)
    note = serializers.CharField(required=False, allow_blank=True, max_length=500)
    by = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)

    def to_representation(self, instance: Mark) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return shown if Right.SEE_IDENTITY in self.context["rights"] else shown | {"note": ""}


class PartSerializer(serializers.Serializer[Part | Composite]):
    label = serializers.CharField()  # type: ignore[assignment]  # The metaclass moves fields off the class.
    value = serializers.FloatField(allow_null=True)
    maximum = serializers.FloatField(allow_null=True)
    missing = serializers.ChoiceField(MISSING, allow_null=True)
    provisional = serializers.BooleanField()


class CompositeSerializer(PartSerializer):
    """A sum by kinescore's own formula."""

    name = serializers.CharField()
    domain = serializers.CharField(allow_null=True)
    rule = serializers.CharField()
    formula = serializers.CharField()
    reason = serializers.CharField(allow_null=True)
    parts = PartSerializer(many=True)


class SessionTaskSerializer(serializers.Serializer[Row]):
    task = serializers.CharField(source="entry.task.name")
    domain = serializers.CharField(source="entry.task.domain")
    form = serializers.CharField(source="entry.task.form.label")
    score = PartSerializer(source="entry.main")
    bands = PartSerializer(source="entry.bands", many=True)
    recording_id = serializers.UUIDField(source="counted.recording.id", allow_null=True)
    note = serializers.CharField(source="entry.note", allow_null=True)


class BatterySerializer(serializers.Serializer[Overview]):
    tasks = SessionTaskSerializer(source="rows", many=True)
    composites = CompositeSerializer(many=True)
    marks = serializers.SerializerMethodField()

    @extend_schema_field(MarkSerializer(many=True))
    def get_marks(self, overview: Overview) -> Any:
        marks = overview.session.marks.select_related("by")
        return [MarkSerializer(mark, context=self.context).data for mark in marks]
