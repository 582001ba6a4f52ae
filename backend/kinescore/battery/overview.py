"""Sessions as the library's `score_battery` sees them. Pages, API and exports all start here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast
from uuid import UUID

from kinescore.assessments.models import Recording, Session
from kinescore.battery.models import Mark
from kinescore.protocol.selectors import tasks_of
from kinescore.review.results import Result, results_of
from kinescore_ml.tasks import Task, battery
from kinescore_ml.tasks.base import BANDS


@dataclass(frozen=True)
class Row:
    """One task in one session."""

    entry: battery.Entry
    results: tuple[Result, ...]
    """One for each of the entry's attempts."""
    mark: Mark | None

    @property
    def counted(self) -> Result | None:
        return self.results[self.entry.attempts.index(self.entry.counted)] if self.entry.counted else None

    @property
    def shown(self) -> Result | None:
        return self.counted or next(reversed(self.results), None)

    @property
    def band_words(self) -> list[tuple[str, str]]:
        return [(at.label, BANDS[int(at.value)]) for at in self.entry.bands if at.value is not None]


@dataclass(frozen=True)
class Overview:
    session: Session
    rows: tuple[Row, ...]
    composites: tuple[battery.Composite, ...]


def overview_of(session: Session) -> Overview:
    return next(overviews_of([session], tasks_of(session.participant.study)))


def overviews_of(sessions: Sequence[Session], tasks: Mapping[str, Task]) -> Iterator[Overview]:
    """Takes the same few queries however many sessions there are. It doesn't look at consent."""
    results: dict[UUID, list[Result]] = defaultdict(list)
    for result in results_of(Recording.objects.filter(session__in=sessions).order_by("created_at")):
        results[result.recording.session_id].append(result.settled)
    marks: dict[UUID, dict[str, Mark]] = defaultdict(dict)
    for mark in Mark.objects.filter(session__in=sessions).select_related("by").order_by("id"):
        marks[mark.session_id][mark.task_name] = mark
    return (_overview(session, tasks, results[session.pk], marks[session.pk]) for session in sessions)


def _overview(
    session: Session, tasks: Mapping[str, Task], results: Sequence[Result], newest: Mapping[str, Mark]
) -> Overview:
    marks = {name: mark for name, mark in newest.items() if _stands(mark, results)}
    behind = {result.attempt: result for result in results}
    reasons = {name: cast(battery.Mark, mark.reason) for name, mark in marks.items()}
    scored = battery.score_battery(tasks.values(), list(behind), reasons)
    rows = tuple(
        Row(entry, tuple(behind[attempt] for attempt in entry.attempts), marks.get(name))
        for name, entry in scored.entries.items()
    )
    return Overview(session, rows, tuple(scored.composites.values()))


def _stands(mark: Mark, results: Sequence[Result]) -> bool:
    """A child who refused at first may do the task after all."""
    return mark.reason != Mark.Reason.NONE and not any(
        result.recording.task.name == mark.task_name and result.recording.created_at > mark.created_at
        for result in results
    )
