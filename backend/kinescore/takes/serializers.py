from typing import Any

from django.urls import reverse
from rest_framework import serializers

from kinescore.assessments.models import Part
from kinescore.assessments.serializers import CueSerializer
from kinescore.inference.serializers import JobSerializer
from kinescore.studies.access import Right
from kinescore.takes.selectors import Standing


class TakeCheckSerializer(serializers.Serializer[Any]):
    size_bytes = serializers.IntegerField(min_value=0)


class TakeUploadSerializer(serializers.Serializer[Any]):
    video = serializers.FileField(allow_empty_file=True)
    mirrored = serializers.BooleanField(required=False)


class TakePartSerializer(serializers.Serializer[Part]):
    id = serializers.UUIDField(read_only=True)
    task = serializers.CharField(source="task_name")
    start_s = serializers.FloatField()
    end_s = serializers.FloatField()
    proposed_task = serializers.CharField(read_only=True, help_text="Empty if a person added the part.")
    sure = serializers.BooleanField(read_only=True, help_text="Of the proposal, as `evidence` is.")
    evidence = serializers.CharField(read_only=True)
    cues = CueSerializer(many=True, read_only=True, help_text="On the take's clock.")
    job = JobSerializer(read_only=True, allow_null=True, help_text="The cutting; null until it is confirmed.")
    recording_url = serializers.SerializerMethodField()

    def get_recording_url(self, part: Part) -> str | None:
        return reverse("recording", args=[part.recording_id]) if part.recording_id else None


class TakeSerializer(serializers.Serializer[Standing]):
    id = serializers.UUIDField(source="take.pk")
    url = serializers.CharField(source="take.get_absolute_url")
    duration_s = serializers.FloatField(source="take.duration_s")
    mirrored = serializers.BooleanField(source="take.mirrored")
    video_url = serializers.SerializerMethodField()
    job = JobSerializer(source="work.job")
    video_job = JobSerializer(source="work.video_job", allow_null=True)
    hearing_error = serializers.CharField(source="work.hearing_error", allow_null=True)
    parts = TakePartSerializer(many=True)
    can_record = serializers.SerializerMethodField()

    def get_video_url(self, standing: Standing) -> str | None:
        return reverse("take-video", args=[standing.take.pk]) if standing.take.review_copy else None

    def get_can_record(self, standing: Standing) -> bool:
        return Right.RECORD in self.context["rights"]
