"""The scores of a study, one row each."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F, Window
from django.db.models.functions import Lower, RowNumber

from kinescore.assessments.models import Recording, Session
from kinescore.review.results import Result, results_of
from kinescore.studies.consent import consents_of
from kinescore.studies.models import Study
from kinescore_ml.tasks import Measure

BATCH_RECORDINGS = 200


@dataclass(frozen=True)
class ScoreRow:
    result: Result
    measure: Measure
    session_number: int

    @property
    def value(self) -> float | None:
        return self.result.scores[self.measure.name]

    @property
    def age_months(self) -> int | None:
        session = self.result.recording.session
        born = session.participant.birth_date
        return whole_months(born, session.date) if born and born <= session.date else None

    @property
    def missing(self) -> str | None:
        return self.result.missing if self.value is None else None

    @property
    def scored_by(self) -> str | None:
        if self.result.prediction is None:
            return None
        if not self.result.provisional:
            return "person"
        return "both" if any(segment.rated for segment in self.result.segments) else "machine"

    @property
    def segments_corrected(self) -> int:
        return sum(segment.corrected for segment in self.result.segments)


def whole_months(start: datetime.date, end: datetime.date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)


def score_rows(study: Study) -> Iterator[list[ScoreRow]]:
    """In batches, with no cursor open between them. Consent is read for each batch as it is made."""
    recordings = Recording.objects.order_by(
        Lower("session__participant__code"), "session__date", "created_at"
    )
    ids = list(recordings.filter(session__participant__study=study).values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH_RECORDINGS):
        batch = recordings.filter(pk__in=ids[start : start + BATCH_RECORDINGS])
        results = [result.settled for result in results_of(batch)]
        consents = consents_of(result.recording.participant.pk for result in results)
        consenting = {pk for pk, consent in consents.items() if consent.given}
        numbers = _session_numbers(consenting)
        yield [
            ScoreRow(result, measure, numbers[result.recording.session_id])
            for result in results
            if result.recording.participant.pk in consenting
            for measure in result.recording.task.measures
        ]


def _session_numbers(participant_ids: set[UUID]) -> dict[UUID, int]:
    number = Window(RowNumber(), partition_by=F("participant"), order_by=["date", "created_at"])
    return dict(Session.objects.filter(participant__in=participant_ids).values_list("pk", number))
