from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from kinescore.accounts.models import User
from kinescore.assessments.models import Recording
from kinescore.core.errors import bad_input_in
from kinescore.inference.models import Prediction, Segment
from kinescore.review.models import Rating
from kinescore.review.results import ReviewedSegment, result_of
from kinescore.studies.consent import require_consent

ROUNDING_S = 0.05
"""A client that rounds times may put the end of the recording slightly too late."""


@transaction.atomic
def rate_segment(
    *,
    segment: Segment,
    observed: str | None,
    qualities: Iterable[str] = (),
    start_s: float | None = None,
    end_s: float | None = None,
    by: User,
) -> Rating:
    """A start or an end that isn't given stays where it is."""
    recording = segment.prediction.recording
    require_consent(recording.participant)
    if segment.prediction.task_name != recording.task.name:
        raise ValidationError("The recording's task has been changed since you saw this segment.")
    newest = _ratings_of(recording).filter(segment__item=segment.item).first()
    reviewed = ReviewedSegment.of(recording.task, segment, newest)
    before = reviewed.current
    rating = Rating(
        segment=segment,
        start_s=before.start_s if start_s is None else start_s,
        end_s=before.end_s if end_s is None else end_s,
        observed=observed,
        qualities=sorted(set(qualities)),
        by=by,
    )
    with bad_input_in():
        recording.task.check(rating.laid_over(segment.observation, timed=recording.task.timed))
    if observed is not None and observed not in reviewed.responses:
        known = ", ".join(reviewed.responses)
        raise ValidationError({"observed": f"“{observed}” is not a response for this segment. Use: {known}."})
    if rating.end_s > max(recording.duration_s, segment.end_s) + ROUNDING_S:
        raise ValidationError({"end_s": f"The recording ends at {recording.duration_s:.2f} s."})
    rating.save()
    return rating


@transaction.atomic
def accept_unrated_segments(*, prediction: Prediction, by: User) -> None:
    """`prediction` is the one that the person saw. It must still stand."""
    recording = prediction.recording
    require_consent(recording.participant)
    # The lock holds back a change that would start a new scoring between the check and the ratings.
    Recording.objects.select_for_update().filter(pk=recording.pk).first()
    if result_of(recording).settled.prediction != prediction:
        raise ValidationError(
            "The recording has changed since you saw these scores. Check the new ones, and accept again."
        )
    rated = _ratings_of(recording).values("segment__item")
    Rating.objects.bulk_create(
        Rating(
            segment=segment,
            start_s=segment.start_s,
            end_s=segment.end_s,
            observed=segment.observed,
            qualities=segment.qualities,
            in_bulk=True,
            by=by,
        )
        for segment in prediction.segments.exclude(item__in=rated)
    )


def _ratings_of(recording: Recording) -> QuerySet[Rating]:
    return Rating.objects.filter(segment__prediction__recording=recording)
