from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from kinescore.core.errors import bad_input_in
from kinescore.protocol.reading import CAMERA
from kinescore.protocol.selectors import form_in_force
from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import LAYOUTS
from kinescore_ml.motion.limits import MAX_FPS, MIN_FPS
from kinescore_ml.tasks import Cue, Measure, Task, parse_cues
from kinescore_ml.tasks.base import BANDS
from kinescore_ml.tasks.battery import DOMAINS, is_band


class NamedSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]  # The metaclass moves fields off the class.


class MeasureSerializer(NamedSerializer):
    unit = serializers.CharField()
    maximum = serializers.FloatField(allow_null=True)
    words = serializers.SerializerMethodField()

    def get_words(self, measure: Measure) -> list[str]:
        """For a band, what its values 0, 1 and 2 are called."""
        return list(BANDS) if is_band(measure) else []


@extend_schema_field(NamedSerializer(many=True))
class LabelsField(serializers.ReadOnlyField):
    """A mapping as a list, since its order matters."""

    def to_representation(self, value: Mapping[str, str]) -> list[dict[str, str]]:
        return [{"name": name, "label": label} for name, label in value.items()]


class CueSerializer(serializers.Serializer[Cue]):
    time_s = serializers.FloatField()
    cue = serializers.CharField()


class TaskSerializer(serializers.Serializer[Task]):
    name = serializers.CharField()
    title = serializers.CharField()
    instructions = serializers.CharField()
    form = serializers.CharField(source="form.label")
    domain = serializers.CharField()
    domain_title = serializers.SerializerMethodField()
    view = serializers.CharField()
    camera = serializers.SerializerMethodField()
    cues = serializers.ListField(child=serializers.CharField())
    order = serializers.ListField(source="form.order", child=serializers.CharField())
    form_cues = serializers.SerializerMethodField()
    responses = LabelsField()
    qualities = LabelsField()
    timed = serializers.BooleanField()
    max_points = serializers.IntegerField(allow_null=True)
    measures = MeasureSerializer(many=True)

    def get_domain_title(self, task: Task) -> str:
        return DOMAINS[task.domain]

    @extend_schema_field(CueSerializer(many=True))
    def get_form_cues(self, task: Task) -> list[dict[str, Any]]:
        """The form's cues, the first at 0 s. There are none unless the form sets their order and pace."""
        with suppress(BadInputError):
            return [cue._asdict() for cue in task.cues_from(0)]
        return []

    def get_camera(self, task: Task) -> str:
        """The best view, in words."""
        return CAMERA[task.view]


class CueFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(write_only=True)
    study = serializers.UUIDField(write_only=True, required=False, help_text="Go by its form in force.")
    recording = serializers.UUIDField(write_only=True, required=False, help_text="Go by its form.")
    cues = CueSerializer(many=True, read_only=True)


class TaskAndCuesSerializer(serializers.Serializer[Any]):
    task = serializers.CharField(source="task_name")
    cues = serializers.CharField(default="", allow_blank=True, trim_whitespace=False, help_text="CSV text.")
    first_cue_s = serializers.FloatField(required=False, help_text="Take the form's cues, from this time on.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        with bad_input_in("task"):
            task = form_in_force(self.context["study"], attrs["task_name"]).task
        if "first_cue_s" in attrs:
            with bad_input_in("first_cue_s"):
                if attrs["cues"].strip():
                    raise BadInputError("Give either the cues or the time of the form's first cue.")
                task.cues_from(attrs["first_cue_s"])
        with bad_input_in("cues"):
            return {**attrs, "cues": parse_cues(attrs["cues"], task)}


class UploadCheckSerializer(TaskAndCuesSerializer):
    size_bytes = serializers.IntegerField(min_value=0)
    side_size_bytes = serializers.IntegerField(min_value=0, required=False)


class UploadSerializer(TaskAndCuesSerializer):
    video = serializers.FileField(allow_empty_file=True, help_text="Or a motion file, known by its suffix.")
    fps = serializers.FloatField(required=False, min_value=MIN_FPS, max_value=MAX_FPS)
    layout = serializers.ChoiceField(list(LAYOUTS), required=False)
    mirrored = serializers.BooleanField(required=False)
    side_video = serializers.FileField(allow_empty_file=True, required=False)
    side_mirrored = serializers.BooleanField(required=False)
