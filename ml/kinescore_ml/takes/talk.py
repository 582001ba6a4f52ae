"""What the examiner says between tasks: which task comes next, and whether it is only practice."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from kinescore_ml.speech import Hearing
from kinescore_ml.speech.mentions import Transcript, letters_in
from kinescore_ml.speech.practice import BEGINNING, LONG_TALK, PRACTISING
from kinescore_ml.takes.candidate import Candidate
from kinescore_ml.tasks import Task
from kinescore_ml.tasks.scorers.rapid import RapidForm

_REHEARSING = (*PRACTISING, "watch me")
_IN_EARNEST = (*BEGINNING, "your turn")
_A_PAUSE_S = 2.5
_REMEMBERED_S = 120.0
_UNSEEN = 0.4
"""The merit of a task that was only announced, before its keywords are counted."""


class Talk:
    def __init__(self, hearing: Hearing, tasks: Sequence[Task]) -> None:
        self.hearing, self.transcript, self._tasks = hearing, Transcript(hearing), tasks
        self.transcript.find = cache(self.transcript.find)  # Tasks share many of their phrases.
        self._shared_by = Counter(
            word for word, _ in {(word, type(at)) for at in tasks for word in at.form.keywords}
        )
        self._said_s = {word: self._ends_s([word]) for word in self._shared_by if any(map(str.isalpha, word))}
        self._rehearsing_s, self._in_earnest_s = self._ends_s(_REHEARSING), self._ends_s(_IN_EARNEST)

    def _ends_s(self, phrases: Sequence[str]) -> list[float]:
        return sorted(match.end_s for match in self.transcript.signs(phrases))

    def keywords(self, task: Task, start_s: float, end_s: float) -> list[str]:
        start_s = max(start_s, end_s - _REMEMBERED_S)
        return [word for word in task.form.keywords if _last(self._said_s.get(word, []), start_s, end_s)]

    def weight(self, keywords: Sequence[str]) -> float:
        """A word says the more, the fewer scorers have it."""
        return sum(self._shared_by[word] ** -0.5 for word in keywords)

    def rehearses(self, start_s: float, end_s: float) -> bool:
        """Whether what follows this talk is practice, or a demonstration."""
        return _last(self._rehearsing_s, start_s, end_s) > _last(self._in_earnest_s, start_s, end_s)

    def begins(self, start_s: float, end_s: float) -> bool:
        return _last(self._in_earnest_s, start_s, end_s) > _last(self._rehearsing_s, start_s, end_s)

    def interrupts(self, start_s: float, end_s: float) -> bool:
        said = letters_in(self.transcript.between(start_s, end_s))
        return said > LONG_TALK or self.rehearses(start_s, end_s) or self.begins(start_s, end_s)

    def announced(self, duration_s: float) -> Iterator[Candidate]:
        """Tasks of a set length that a whole body's pose may not show, in the quiet after their keywords."""
        named: set[type[Task]] = set()
        speeches = self._speeches()
        for (start_s, end_s), (next_s, _) in zip(speeches, [*speeches[1:], (duration_s, 0)], strict=False):
            heard = {task: self.keywords(task, start_s, end_s) for task in self._tasks}
            # "Now the left hand" goes on with the task that was named before.
            named = {
                type(task) for task, words in heard.items() if any(map(self._names_a_scorer, words))
            } or named
            for task, words in heard.items():
                if not (
                    words and type(task) in named and task.closer_look and isinstance(task.form, RapidForm)
                ):
                    continue
                if next_s - end_s >= task.form.duration_s:
                    until_s = min(next_s, end_s + 2 * task.form.duration_s)
                    doubt = "The movement was too fine to see, so it is placed by the examiner's words alone."
                    yield Candidate(task, end_s, until_s, _UNSEEN, 1, "", doubt=doubt)

    def _names_a_scorer(self, word: str) -> bool:
        return self._shared_by[word] == 1

    def _speeches(self) -> list[tuple[float, float]]:
        """Stretches of talk. A word of praise isn't one."""
        spans_s: list[tuple[float, float]] = []
        for word in self.hearing.words:
            goes_on = spans_s and word.start_s - spans_s[-1][1] < _A_PAUSE_S
            spans_s.append((spans_s.pop()[0] if goes_on else word.start_s, word.end_s))
        return [
            span_s
            for span_s in spans_s
            if self.interrupts(*span_s) or any(_last(said_s, *span_s) for said_s in self._said_s.values())
        ]


def _last(times_s: Sequence[float], start_s: float, end_s: float) -> float:
    """The last one between two times, or 0."""
    stop = bisect_right(times_s, end_s)
    return times_s[stop - 1] if stop > bisect_left(times_s, start_s) else 0.0
