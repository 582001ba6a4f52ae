"""One session's tasks taken together: which attempt counts, why a task has no score, and the composites.

No formula for ATEC's domain or total scores is published, so these are kinescore's own. Each is a plain sum,
and has a value only when every one of its parts has.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kinescore_ml.tasks.base import BANDS, Domain, Measure, Task

DOMAINS: Mapping[Domain, str] = {
    "htks": "Head-Toes-Knees-Shoulders",
    "gait_balance": "Gait and balance",
    "synchrony": "Synchronous movement",
    "ball": "Bilateral coordination and inhibition",
    "sailor": "Visual inhibition",
    "cross_body": "Cross-body",
    "finger_nose": "Finger-nose",
    "rapid": "Rapid sequential movement",
}

Mark = Literal["refused", "not_given"]
"""What only the examiner can know."""
Unscored = Literal["pending", "failed", "no_cues", "unscorable", "not_seen", "not_measured"]
"""Why a recording lacks a score."""
Missing = Literal[Mark, Unscored, "not_reached", "not_recorded", "not_rated", "other_length", "incomplete"]

WORDS: Mapping[Missing, str] = {
    "refused": "refused",
    "not_given": "not given",
    "not_reached": "not reached",
    "not_recorded": "not recorded",
    "pending": "being scored",
    "failed": "scoring failed",
    "no_cues": "needs cues",
    "unscorable": "unscorable",
    "not_seen": "partly unseen",
    "not_measured": "not measured",
    "not_rated": "not rated by a person",
    "other_length": "not the form's number of items",
    "incomplete": "incomplete",
}

_CUED_BY = {"heard": ("voice",), "shown": ("picture",), "heard_and_shown": ("voice", "picture")}
_OF_BANDS = "The sum of the bands of its tasks: 0 for early, 1 for middle and 2 for full."
_OF_PARTS = "The sum of the parts. A part that the stop rule leaves out adds nothing."


@dataclass(frozen=True, eq=False)
class Attempt:
    """One recording's scores, under the form that it was scored with."""

    task: Task
    scores: Mapping[str, float | None] = field(default_factory=dict)
    items: int | None = None
    """How many items it had, if that is known."""
    missing: Unscored = "not_measured"
    """Why any score without a value has none."""
    provisional: bool = True

    @property
    def main_score(self) -> float | None:
        return self.scores.get(self.task.measures[0].name)


@dataclass(frozen=True)
class Part:
    """One term of a sum."""

    label: str
    value: float | None
    maximum: float | None
    missing: Missing | None = None
    provisional: bool = False

    @property
    def lacking(self) -> bool:
        """What the stop rule leaves out has no value, and yet nothing is lacking."""
        return self.missing not in (None, "not_reached")

    @property
    def reading(self) -> str:
        return WORDS[self.missing] if self.missing else f"{self.value:g}"


@dataclass(frozen=True)
class Entry:
    """Where one task stands in a session."""

    task: Task
    attempts: tuple[Attempt, ...] = ()
    counted: Attempt | None = None
    """The latest attempt that has a score, or else the latest; none if the task is set aside."""
    set_aside: Mark | Literal["not_reached"] | None = None

    @property
    def begun(self) -> bool:
        return bool(self.attempts or self.set_aside)

    @property
    def main(self) -> Part:
        measure, task = self.task.measures[0], self.task
        possible = task.form.items * task.max_points if task.form.items and task.max_points else None
        return self._part(task.title, measure.name, measure.maximum or possible)

    @property
    def term(self) -> Part:
        """The main score as a part of a sum, whose range holds only for the form's number of items."""
        unfit = self.task.cues and self._other_length
        return replace(self.main, value=None, missing="other_length") if unfit else self.main

    @property
    def bands(self) -> tuple[Part, ...]:
        measures = [measure for measure in self.task.measures if is_band(measure)]
        parts = tuple(self._part(re.split(r":| \(", at.label)[0], at.name, len(BANDS) - 1) for at in measures)
        if self.task.form.bands:
            return parts
        # A band that the form has no edges for is a person's judgement.
        return tuple(replace(at, missing="not_rated") if at.missing == "not_measured" else at for at in parts)

    @property
    def note(self) -> str | None:
        """Which attempt counts, where that isn't plain."""
        if self.set_aside and self.attempts:
            given = "It was given anyway" if self.set_aside == "not_reached" else "It has a recording"
            return f"{given}, which isn't counted."
        if self.counted and len(self.attempts) > 1 and self.counted.main_score is not None:
            number = self.attempts.index(self.counted) + 1
            return f"Recording {number} of {len(self.attempts)} counts: the latest that has a score."
        return None

    @property
    def _other_length(self) -> bool:
        if self.counted is None or self.counted.main_score is None:
            return False
        sizes = (self.task.form.items, self.counted.items)
        return None not in sizes and sizes[0] != sizes[1]

    def _part(self, label: str, measure: str, maximum: float | None) -> Part:
        if self.counted is None:
            return Part(label, None, maximum, self.set_aside or "not_recorded")
        value = self.counted.scores.get(measure)
        if value is None:
            return Part(label, None, maximum, "other_length" if self._other_length else self.counted.missing)
        later = self.attempts[self.attempts.index(self.counted) + 1 :]
        unsettled = self.counted.provisional or any(attempt.missing == "pending" for attempt in later)
        return Part(label, value, maximum, provisional=unsettled)


@dataclass(frozen=True)
class Composite:
    name: str
    label: str
    domain: Domain | None
    """None for the total over ATEC's domains."""
    rule: str
    parts: tuple[Part, ...]

    @property
    def lacking(self) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.lacking)

    @property
    def begun(self) -> bool:
        return any(part.missing != "not_recorded" for part in self.parts)

    @property
    def missing(self) -> Missing | None:
        return None if not self.lacking else "incomplete" if self.begun else "not_recorded"

    @property
    def value(self) -> float | None:
        return None if self.lacking else sum(part.value for part in self.parts if part.value is not None)

    @property
    def maximum(self) -> float | None:
        maxima = [part.maximum for part in self.parts if part.maximum is not None]
        return sum(maxima) if len(maxima) == len(self.parts) else None

    @property
    def provisional(self) -> bool:
        return any(part.provisional for part in self.parts)

    @property
    def formula(self) -> str:
        """With the session's numbers filled in."""
        terms = " + ".join(f"{part.label} [{part.reading}]" for part in self.parts)
        return f"{terms} = {'no value' if self.value is None else format(self.value, 'g')}"

    @property
    def reason(self) -> str | None:
        if not self.lacking:
            return None
        causes = "; ".join(f"{part.label} ({part.reading})" for part in self.lacking)
        return f"Missing {len(self.lacking)} of {len(self.parts)}: {causes}."

    def as_part(self) -> Part:
        return Part(self.label, self.value, self.maximum, self.missing, self.provisional)


@dataclass(frozen=True)
class Battery:
    entries: Mapping[str, Entry]
    composites: Mapping[str, Composite]


def is_band(measure: Measure) -> bool:
    return measure.name.rpartition("_")[2] == "band"


def by_domain(tasks: Iterable[Task]) -> dict[Domain, list[Task]]:
    """In the battery's order, and without the domains that have no task."""
    ordered = sorted(tasks, key=lambda task: task.name)
    grouped = {domain: [task for task in ordered if task.domain == domain] for domain in DOMAINS}
    return {domain: members for domain, members in grouped.items() if members}


def score_battery(
    tasks: Iterable[Task], attempts: Sequence[Attempt], marks: Mapping[str, Mark] | None = None
) -> Battery:
    """`tasks` is the whole battery, and `attempts` run from the earliest. A mark overrules an attempt."""
    entries: list[Entry] = []
    composites: list[Composite] = []
    domain_totals: list[Composite] = []
    for domain, members in by_domain(tasks).items():
        found = [_entry(task, attempts, (marks or {}).get(task.name)) for task in members]
        if domain == "htks":
            found = list(_with_stop_rule(found))
            parts = tuple(entry.term for entry in found)
            composites.append(Composite("htks_total", "HTKS total", domain, _OF_PARTS, parts))
        elif parts := tuple(part for entry in found for part in _named_bands(entry)):
            domain_totals.append(Composite(f"{domain}_total", DOMAINS[domain], domain, _OF_BANDS, parts))
            composites.append(domain_totals[-1])
        composites.extend(_heard_and_shown(domain, found))
        entries.extend(found)
    if parts := tuple(total.as_part() for total in domain_totals):
        rule = "The sum of the domains that have bands."
        composites.append(Composite("atec_total", "ATEC total", None, rule, parts))
    return Battery({entry.task.name: entry for entry in entries}, {at.name: at for at in composites})


def _entry(task: Task, attempts: Sequence[Attempt], mark: Mark | None) -> Entry:
    own = tuple(attempt for attempt in attempts if attempt.task.name == task.name)
    if mark or not own:
        return Entry(task, own, set_aside=mark)
    counted = next((attempt for attempt in reversed(own) if attempt.main_score is not None), own[-1])
    return Entry(counted.task, own, counted)


def _with_stop_rule(entries: Iterable[Entry]) -> Iterator[Entry]:
    stopped = False
    for entry in entries:
        yield replace(entry, counted=None, set_aside="not_reached") if stopped else entry
        points = entry.term.value
        stopped = stopped or (points is not None and points < getattr(entry.task.form, "next_part_from", 0))


def _named_bands(entry: Entry) -> Iterator[Part]:
    bands, title = entry.bands, entry.task.title
    for band in bands:
        yield replace(band, label=f"{title}, {band.label.lower()}" if len(bands) > 1 else title)


def _heard_and_shown(domain: Domain, entries: Sequence[Entry]) -> Iterator[Composite]:
    groups = {
        name: tuple(entry.term for entry in entries if getattr(entry.task.form, "cued_by", None) in ways)
        for name, ways in _CUED_BY.items()
    }
    if all(groups.values()):
        for name, parts in groups.items():
            label = f"{name.replace('_', ' ').capitalize()} trials"
            yield Composite(f"{domain}_{name}", label, domain, "The sum of the trials' main scores.", parts)
