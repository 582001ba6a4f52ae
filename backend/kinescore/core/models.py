"""The two kinds of row: things that have an address, and entries in a history."""

import uuid

from django.conf import settings
from django.db import models


class Entity(models.Model):
    """Its id is random, so that a URL or a file name tells nothing about a child."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class HistoryEntry(models.Model):
    """Only ever added; the newest counts. The ids give the order, since a clock can be set back."""

    id = models.BigAutoField(primary_key=True)
    created_at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Who entered it; nobody, in simulated data."""

    class Meta:
        abstract = True
        ordering = ["-id"]
