from django.db import models

from kinescore.core.models import HistoryEntry
from kinescore.inference.models import Observed, Segment
from kinescore_ml.tasks import Observation


class Rating(HistoryEntry, Observed):
    """What a person saw in one segment. Accepting the machine's view is a rating too."""

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="ratings")
    in_bulk = models.BooleanField(default=False)
    """Accepted together with others, so it is weaker evidence that the machine was right."""

    def __str__(self) -> str:
        return f"Rating of {self.segment}"

    def laid_over(self, machine: Observation, *, timed: bool) -> Observation:
        """Unless the task is timed, an end that the rater left alone moves with a later prediction's."""
        return machine.corrected(
            start_s=self.start_s if timed or self.start_s != self.segment.start_s else machine.start_s,
            end_s=self.end_s if timed or self.end_s != self.segment.end_s else machine.end_s,
            observed=self.observed,
            qualities=frozenset(self.qualities),
        )
