"""From candidates that overlap and contradict each other, to one reading of the take."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kinescore_ml.takes.candidate import PLAUSIBLE, Candidate
from kinescore_ml.takes.talk import Talk
from kinescore_ml.tasks import Task

_A_KEYWORD, _MOST_KEYWORDS = 0.25, 2.0
_CLEAR_LEAD = 0.1
_CONVINCING = 0.6
_WORTH_PROPOSING, _A_SECOND_CHOICE = 0.48, 0.54
_NEARLY_AS_GOOD = 0.85
_SAME_STRETCH = 0.65
_JUST_BEFORE_S = 15.0
_A_TEST_S = 6.0


@dataclass(frozen=True)
class _Stretch:
    rivals: list[Candidate]
    """One for each task, the best first."""
    rehearsal: bool

    @property
    def likely(self) -> list[Candidate]:
        best, *others = self.rivals
        return [
            best,
            *(at for at in others if at.merit >= max(_NEARLY_AS_GOOD * best.merit, _A_SECOND_CHOICE)),
        ]


def choose(candidates: Sequence[Candidate], talk: Talk) -> list[Candidate]:
    """In order. Each has a doubt unless it is plain."""
    stretches = _stretches(candidates, talk)
    # An examiner may say "let's try" of the test itself, and then the same task doesn't follow.
    tests = [
        stretch
        for stretch, after in zip(stretches, [*stretches[1:], None], strict=False)
        if not (stretch.rehearsal and after and any(at.task is after.rivals[0].task for at in stretch.likely))
    ]
    # A sitting has each task once, as a rule, so the plainest and fullest stretches take their names first.
    named: dict[Task, Candidate] = {}
    chosen = []
    for stretch in sorted(tests, key=lambda at: (-_fullness(at.rivals[0]), -at.rivals[0].start_s)):
        if best := next((at for at in stretch.likely if at.task not in named), None):
            named[best.task] = best
            chosen.append(_doubted(best, _doubt(best, stretch)))
        elif _is_another_go(best := stretch.rivals[0], named[best.task]):
            chosen.append(_doubted(best, "The take has this task more than once."))
    return sorted(chosen, key=lambda at: at.start_s)


def _fullness(candidate: Candidate) -> float:
    """A few plain steps are less likely to be the test than many that are less plain."""
    return candidate.merit * math.sqrt(min(candidate.duration_s / _A_TEST_S, 1))


def _is_another_go(candidate: Candidate, other: Candidate) -> bool:
    """What is much less than the other is practice, or getting into place."""
    return candidate.merit >= _NEARLY_AS_GOOD * other.merit and candidate.duration_s >= 0.7 * other.duration_s


def _doubt(best: Candidate, stretch: _Stretch) -> str | None:
    if close := [at for at in stretch.rivals if at is not best and at.merit > best.merit - _CLEAR_LEAD]:
        return f"It could also be “{close[0].task.title}”."
    if stretch.rehearsal:
        return "It may be practice."
    if best.size < _NEARLY_AS_GOOD:
        return "It is not as long as the form says."
    return "It is only somewhat like the task." if best.merit < _CONVINCING else None


def _doubted(candidate: Candidate, doubt: str | None) -> Candidate:
    return replace(candidate, doubt=" ".join(filter(None, [candidate.doubt, doubt])) or None)


def _stretches(candidates: Sequence[Candidate], talk: Talk) -> list[_Stretch]:
    candidates = sorted(candidates, key=lambda at: at.start_s)
    weights = {at: _weight(at, talk) for at in candidates}
    starts_s, places = [at.start_s for at in candidates], _best_cover(weights)
    stretches: list[_Stretch] = []
    since_s = told_s = 0.0
    for index, place in enumerate(places):
        until_s = places[index + 1].start_s if index + 1 < len(places) else math.inf
        near = candidates[
            bisect_left(starts_s, place.start_s - place.duration_s) : bisect_right(starts_s, place.end_s)
        ]
        rivals = [
            at
            for at in near
            if at.overlap_s(place) >= _SAME_STRETCH * min(at.duration_s, place.duration_s)
            and at.duration_s >= (1 - _SAME_STRETCH) * place.duration_s
            and since_s <= at.start_s
            and at.end_s <= until_s
        ]
        # The explanation comes before the practice, and holds for the test too.
        told_s = told_s if stretches and stretches[-1].rehearsal else since_s
        own = {at.task: at for at in sorted(rivals, key=lambda at: (at is place, weights[at]))}
        told = [_with_keywords(at, talk, told_s, place.start_s) for at in own.values()]
        rehearsal = talk.rehearses(since_s, place.start_s)
        stretches.append(_Stretch(sorted(told, key=lambda at: -at.merit), rehearsal))
        since_s = max(at.end_s for at in told)
    return stretches


def _with_keywords(candidate: Candidate, talk: Talk, start_s: float, end_s: float) -> Candidate:
    if not (words := talk.keywords(candidate.task, start_s, end_s)):
        return candidate
    said = ", ".join(f"“{word}”" for word in words)
    return replace(
        candidate,
        merit=candidate.merit + _A_KEYWORD * min(talk.weight(words), _MOST_KEYWORDS),
        evidence=f"{candidate.evidence} Said before it: {said}.".strip(),
    )


def _weight(candidate: Candidate, talk: Talk) -> float:
    """How much of the take it explains. A task follows its explanation, and seldom has one inside it."""
    start_s = candidate.start_s
    merit = _with_keywords(candidate, talk, start_s - _JUST_BEFORE_S, start_s).merit
    if merit < _WORTH_PROPOSING:
        return 0.0
    if not candidate.task.spoken and talk.interrupts(start_s, candidate.end_s):
        merit *= _NEARLY_AS_GOOD
    return (merit - PLAUSIBLE) ** 2 * candidate.duration_s


def _best_cover(weights: Mapping[Candidate, float]) -> list[Candidate]:
    """Weighted interval scheduling: those that don't overlap, and explain most of the take best."""
    ordered = sorted(weights, key=lambda at: at.end_s)
    ends_s = [at.end_s for at in ordered]
    before = [bisect_right(ends_s, at.start_s, hi=index) for index, at in enumerate(ordered)]
    totals = [0.0]
    for candidate, earlier in zip(ordered, before, strict=True):
        totals.append(max(totals[-1], totals[earlier] + weights[candidate]))
    cover, count = [], len(ordered)
    while count:
        count -= 1
        if totals[count + 1] > totals[count]:
            cover.append(ordered[count])
            count = before[count]
    return cover[::-1]
