from django.db import models

from kinescore.assessments.models import Session
from kinescore.core.models import HistoryEntry


class Mark(HistoryEntry):
    """The examiner's word on why a task has no score in a session."""

    class Reason(models.TextChoices):
        REFUSED = "refused", "Refused"
        NOT_GIVEN = "not_given", "Not given"
        NONE = "none", "No mark"

    session = models.ForeignKey(Session, models.CASCADE, related_name="marks")
    task_name = models.CharField(max_length=60)
    reason = models.CharField(max_length=20, choices=Reason)
    note = models.TextField(blank=True, max_length=500)
    """Free text can name a child, so it is never exported, and shown only to those who may see names."""

    def __str__(self) -> str:
        return self.get_reason_display()
