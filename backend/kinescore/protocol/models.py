from functools import lru_cache

from django.db import models

from kinescore.core.models import Entity, HistoryEntry
from kinescore.studies.models import Study
from kinescore_ml.tasks import Task, with_form

_parsed = lru_cache(maxsize=1024)(with_form)


class FormVersion(Entity):
    """A form's text, which never changes. One of kinescore's own is copied here when it is first used."""

    path_to_study = "study"

    study = models.ForeignKey(Study, models.CASCADE, related_name="forms")
    task_name = models.CharField(max_length=60)
    name = models.CharField(max_length=60)
    version = models.PositiveSmallIntegerField()
    text = models.TextField()
    built_in = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "name", "version"],
                condition=models.Q(built_in=False),
                name="one_text_a_version",
            )
        ]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def task(self) -> Task:
        return _parsed(self.task_name, self.text)


class FormChoice(HistoryEntry):
    """Puts a form in force for a task's later uploads."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="form_choices")
    task_name = models.CharField(max_length=60)
    form = models.ForeignKey(FormVersion, models.CASCADE, null=True, related_name="+")
    """None for kinescore's own, in whatever version a release has."""

    def __str__(self) -> str:
        return str(self.form or "kinescore's own form")
