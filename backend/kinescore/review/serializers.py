from typing import Any, get_args

from django.urls import reverse
from rest_framework import serializers

from kinescore.assessments.serializers import TaskSerializer
from kinescore.inference.models import Job
from kinescore.inference.serializers import JobSerializer
from kinescore.review.results import Result, ReviewedSegment
from kinescore.studies.access import Right
from kinescore_ml.tasks import Status


class RatingSerializer(serializers.Serializer[Any]):
    observed = serializers.CharField(allow_null=True, help_text="Null if the response can't be seen.")
    qualities = serializers.ListField(child=serializers.CharField(), default=list)
    start_s = serializers.FloatField(required=False)
    end_s = serializers.FloatField(required=False)


class MachineSerializer(serializers.Serializer[ReviewedSegment]):
    start_s = serializers.FloatField(source="stored.start_s")
    end_s = serializers.FloatField(source="stored.end_s")
    observed = serializers.CharField(source="stored.observed", allow_null=True)
    qualities = serializers.ListField(source="stored.qualities", child=serializers.CharField())
    points = serializers.IntegerField(source="machine_points", allow_null=True)


class SegmentSerializer(serializers.Serializer[ReviewedSegment]):
    id = serializers.UUIDField(source="stored.id")
    index = serializers.IntegerField(source="stored.index")
    start_s = serializers.FloatField(source="current.start_s")
    end_s = serializers.FloatField(source="current.end_s")
    cue = serializers.CharField(source="current.cue", allow_null=True)
    expected = serializers.CharField(allow_null=True)
    observed = serializers.CharField(source="current.observed", allow_null=True)
    qualities = serializers.SerializerMethodField()
    points = serializers.IntegerField(allow_null=True)
    measures = serializers.DictField(source="current.measures", child=serializers.FloatField())
    confidence = serializers.FloatField(source="stored.confidence", allow_null=True)
    needs_review = serializers.BooleanField()
    evidence = serializers.CharField(source="stored.evidence")
    rated = serializers.BooleanField()
    machine = MachineSerializer(source="*")

    def get_qualities(self, segment: ReviewedSegment) -> list[str]:
        return sorted(segment.current.qualities)


class RecordingSerializer(serializers.Serializer[Result]):
    """A recording with its jobs, segments and present scores, as the caller's role may see it."""

    id = serializers.UUIDField(source="recording.id")
    url = serializers.CharField(source="recording.get_absolute_url")
    task = TaskSerializer(source="recording.task")
    participant_code = serializers.CharField(source="recording.participant.code")
    simulated = serializers.BooleanField(source="recording.study.simulated")
    duration_s = serializers.FloatField(source="recording.duration_s")
    width = serializers.IntegerField(source="recording.width")
    height = serializers.IntegerField(source="recording.height")
    job = JobSerializer()
    video_job = JobSerializer()
    video_url = serializers.SerializerMethodField()
    pose_url = serializers.SerializerMethodField()
    can_rate = serializers.SerializerMethodField()
    can_see_video = serializers.SerializerMethodField()
    status = serializers.ChoiceField(get_args(Status), allow_null=True)
    reason = serializers.CharField(allow_null=True)
    provisional = serializers.BooleanField()
    scores = serializers.DictField(child=serializers.FloatField(allow_null=True))
    machine_scores = serializers.DictField(child=serializers.FloatField(allow_null=True))
    segments = SegmentSerializer(many=True)

    def get_video_url(self, result: Result) -> str | None:
        available = result.video_job.state == Job.State.DONE and self.get_can_see_video(result)
        return reverse("video", args=[result.recording.pk]) if available else None

    def get_pose_url(self, result: Result) -> str | None:
        return reverse("api-pose", args=[result.recording.pk]) if result.prediction else None

    def get_can_rate(self, result: Result) -> bool:
        return Right.RATE in self.context["rights"]

    def get_can_see_video(self, result: Result) -> bool:
        return Right.SEE_VIDEO in self.context["rights"]
