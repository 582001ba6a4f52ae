"""One camera's view of a recording, with who is in it. People are numbered from 1."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from kinescore.assessments.models import Angle, View
from kinescore.inference.selectors import BY_PERSON, Timing, timing_of
from kinescore.studies.access import Right


class PersonSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    first_s = serializers.FloatField()
    last_s = serializers.FloatField()
    followed = serializers.BooleanField()


class TimingSerializer(serializers.Serializer[Timing]):
    offset_s = serializers.FloatField(help_text="Front time = side time + this.")
    method = serializers.ChoiceField(["sound", "movement", BY_PERSON])
    sure = serializers.BooleanField(help_text="Only then does the side view count towards the scores.")


class ViewSerializer(serializers.Serializer[View]):
    id = serializers.UUIDField()
    angle = serializers.ChoiceField(Angle.values)
    duration_s = serializers.FloatField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    mirrored = serializers.BooleanField()
    is_motion = serializers.SerializerMethodField()
    hearing_url = serializers.SerializerMethodField()
    video_url = serializers.SerializerMethodField()
    pose_url = serializers.SerializerMethodField()
    boxes_url = serializers.SerializerMethodField()
    people = serializers.SerializerMethodField()
    doubt = serializers.SerializerMethodField()
    timing = serializers.SerializerMethodField()

    def get_is_motion(self, view: View) -> bool:
        return bool(view.motion)

    def get_hearing_url(self, view: View) -> str | None:
        if not (view.hearing and Right.SEE_VIDEO in self.context["rights"]):
            return None
        # What is left out hangs on the form.
        return reverse("api-hearing", args=[view.pk], query={"version": str(view.recording.form_id)})

    def get_video_url(self, view: View) -> str | None:
        available = view.review_copy and Right.SEE_VIDEO in self.context["rights"]
        return reverse("video", args=[view.pk]) if available else None

    def get_pose_url(self, view: View) -> str | None:
        if not hasattr(view, "pose"):
            return None
        # The version only tells a page that there is something new to fetch.
        return reverse("api-pose", args=[view.pk], query={"version": str(view.pose.pk)})

    def get_boxes_url(self, view: View) -> str | None:
        return reverse("api-boxes", args=[view.pk]) if hasattr(view, "pose") and not view.motion else None

    @extend_schema_field(PersonSerializer(many=True))
    def get_people(self, view: View) -> list[dict[str, Any]]:
        if view.motion or not hasattr(view, "pose"):
            return []
        followed = view.chosen_people or view.pose.people
        return [
            {"number": person + 1, "first_s": first_s, "last_s": last_s, "followed": person in followed}
            for person, (first_s, last_s) in enumerate(view.survey.spans_s)
        ]

    def get_doubt(self, view: View) -> str | None:
        """Why the machine may have followed the wrong person, until somebody says who the child is."""
        return (view.pose.doubt or None) if hasattr(view, "pose") and not view.chosen_people else None

    @extend_schema_field(TimingSerializer(allow_null=True))
    def get_timing(self, view: View) -> Any:
        timing = timing_of(view)
        return timing and TimingSerializer(timing).data
