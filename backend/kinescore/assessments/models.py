from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.formats import date_format

from kinescore.core.models import Entity
from kinescore.studies.models import Participant, Study
from kinescore_ml.tasks import Cue, Task, get_task


class Session(Entity):
    """One child's visit, on one day."""

    path_to_study = "participant__study"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sessions")
    date = models.DateField()
    opened_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Session of {date_format(self.date, 'j M Y')}"

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])


class Recording(Entity):
    """One task on video. The uploaded file's name isn't kept, since it often holds the child's."""

    path_to_study = "session__participant__study"

    session = models.ForeignKey(Session, models.CASCADE, related_name="recordings")
    task_name = models.CharField(max_length=60)
    cue_rows = models.JSONField(default=list)
    original = models.FileField(max_length=200)
    review_copy = models.FileField(max_length=200, blank=True)
    duration_s = models.FloatField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["created_at"], name="recordings_by_age")]

    def __str__(self) -> str:
        return self.task.title

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.pk])

    @property
    def participant(self) -> Participant:
        return self.session.participant

    @property
    def study(self) -> Study:
        return self.participant.study

    @property
    def task(self) -> Task:
        return get_task(self.task_name)

    @property
    def cues(self) -> tuple[Cue, ...]:
        return tuple(Cue(*row) for row in self.cue_rows)
