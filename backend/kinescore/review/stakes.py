"""What a change would do to ratings, so that a person can be told before making it."""

from collections.abc import Sequence

from django.db.models import QuerySet

from kinescore.assessments.models import Recording
from kinescore.inference.predictions import cue_of
from kinescore.review.results import result_of, results_of
from kinescore_ml.tasks import Cue


def ratings_at_stake(recordings: QuerySet[Recording], cues: Sequence[Cue] | None = None) -> str | None:
    """A warning, if one is due. `cues` are the new ones, where the change is to them."""
    rated = [cue_of(at.machine) for result in results_of(recordings) for at in result.segments if at.rated]
    if cues is None:
        # Only scoring can tell whether a segment that no cue pins down will be found in the same place.
        number = rated.count(None)
        outcome = "may stop counting, if scoring again finds the movement at another time"
    else:
        number = sum(cue not in cues for cue in rated)
        outcome = "will stop counting, since the cue or its time is no longer the same"
    return f"{_ratings(number)} {outcome}. Every rating stays on record." if number else None


def ratings_of_somebody_else(recording: Recording) -> str | None:
    """A warning for when another person is to be followed, since ratings may describe the earlier one."""
    number = sum(segment.rated for segment in result_of(recording).segments if segment.machine.cue)
    if not number:
        return None
    return (
        f"{_ratings(number)} from while somebody else was followed will still count, "
        "and so overrule the new scores. Check each afterwards."
    )


def _ratings(number: int) -> str:
    return f"{number} rating{'s' if number > 1 else ''}"
