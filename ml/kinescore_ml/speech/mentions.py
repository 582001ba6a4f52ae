"""Every time that a cue's words were said, and whether they were said as a command."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from kinescore_ml.speech.hearing import Hearing, Word
from kinescore_ml.speech.spotting import Match, Spotter

EXPLANATION = "part of an explanation"
IN_A_SENTENCE = "said within a sentence, not as a command"
UNCLEAR = "couldn't be made out, or is no cue of this task"

_EXPLAINING = ("when i say", "if i say", "when you hear", "if you hear", "i might say")
_CONTRASTING = ("instead of",)
_LEAD_INS = frozenset({"and", "now", "okay", "next", "then", "the"})
_SMALL_TALK = ("ready", "good", "great", "okay", "yes", "again", "ahead", "go ahead", "he needs", "all right")
"""What is often said alone, and might pass for a cue."""

_PHRASE_MISS, _REST_MISS, _ALONE_MISS, _SIGN_MISS = 0.45, 0.42, 0.3, 0.2
_CLEAR_MISS, _UNCLEAR_MISS = 0.25, 0.42
_SPELT_ALIKE = 0.6
_CLEAR_LEAD = 2.0
"""In cost, over the next likeliest cue."""
_BREATH_S = 0.4
_PAUSE_S = 1.3
_AFTERTHOUGHT = 9
"""In letters: "please" and "good job" may follow a command."""


class Mention(NamedTuple):
    match: Match
    cue: str
    one_word: bool
    bare: bool
    """Only the deciding word of a longer phrase."""
    marginal: bool = False
    rivals: frozenset[str] = frozenset()
    """The other cues that fit nearly as well."""
    why_not: str | None = None

    @property
    def time_s(self) -> float:
        return self.match.word_s


class Transcript:
    """The words around a moment."""

    def __init__(self, hearing: Hearing) -> None:
        self._words, self._spotter = hearing.words, Spotter(hearing)
        self._middles_s = [(word.start_s + word.end_s) / 2 for word in self._words]
        self.find = self._spotter.find

    def signs(self, phrases: Iterable[str]) -> list[Match]:
        """The longer a phrase, the more of it may be lost."""
        allowed = {phrase: min(0.021 * len(phrase), 0.24) for phrase in phrases}
        return [match for phrase, miss in allowed.items() for match in self.find(phrase, miss)]

    def between(self, start_s: float, end_s: float) -> Sequence[Word]:
        return self._words[bisect_left(self._middles_s, start_s) : bisect_left(self._middles_s, end_s)]

    def in_one_breath(self, match: Match, from_s: float, until_s: float) -> tuple[list[Word], list[Word]]:
        """The words that run up to it, the last first, and those that run on from it."""
        before: list[Word] = []
        after: list[Word] = []
        for word in reversed(self.between(max(from_s, match.start_s - 5), match.start_s)):
            if (before[-1] if before else match).start_s - word.end_s > _BREATH_S:
                break
            before.append(word)
        for word in self.between(match.end_s, min(until_s, match.end_s + 5)):
            if word.start_s - (after[-1] if after else match).end_s > _BREATH_S:
                break
            after.append(word)
        return before, after


def letters_in(words: Iterable[Word]) -> int:
    return sum(len(word.text) for word in words)


def mentions(transcript: Transcript, spoken: Mapping[str, Sequence[str]]) -> list[Mention]:
    phrases = _likeliest(_candidates(transcript, spoken))
    if all(at.match.miss > _CLEAR_MISS for at in phrases):
        return []  # Music can pass for a half-drowned cue, but not for a plain one.
    whole = [at for at in phrases if not at.bare]
    found = []
    for mention in phrases:
        # Other commands may follow closely, when they keep to a beat.
        index = bisect_left(whole, mention)
        from_s = whole[index - 1].match.end_s if index else 0
        until_s = next((at.match.start_s for at in whole[index : index + 2] if at != mention), math.inf)
        before, after = transcript.in_one_breath(mention.match, from_s, until_s)
        if mention.one_word:
            # The model makes a letter or two of a breath.
            before = [word for word in before if word.text not in _LEAD_INS]
            if max(letters_in(before), letters_in(after)) <= 2:
                found.append(mention)
        elif letters_in(after) <= _AFTERTHOUGHT:
            found.append(mention)
        else:
            found.append(mention._replace(why_not=IN_A_SENTENCE))
    return list(_explained(transcript, found))


def _candidates(transcript: Transcript, spoken: Mapping[str, Sequence[str]]) -> Iterator[Mention]:
    small_talk = [match for phrase in _SMALL_TALK for match in transcript.find(phrase, _ALONE_MISS)]
    plain_talk = transcript.signs(["go ahead"])
    for cue, phrases in spoken.items():
        words = {word for phrase in phrases for word in phrase.split() if "*" in word}
        for word in sorted(words):
            for match in transcript.find(word, _ALONE_MISS):
                # A hum or a note of music fits any short word a little, and is spelt like none.
                spelt = " ".join(at.text for at in transcript.between(match.start_s, match.end_s))
                if SequenceMatcher(None, spelt, word.lstrip("*")).ratio() >= _SPELT_ALIKE and not any(
                    other.cost < match.cost and other.overlaps(match) for other in small_talk
                ):
                    yield Mention(match, cue, one_word=True, bare=word not in phrases)
        for phrase in sorted(set(phrases) - words):
            for match in transcript.find(phrase, _PHRASE_MISS):
                if _holds(match, word_first=phrase.startswith("*")):
                    yield Mention(match, cue, one_word=False, bare=False)
                elif match.word_miss <= _SIGN_MISS / 2 and not any(map(match.overlaps, plain_talk)):
                    yield Mention(match, cue, one_word=False, bare=False, why_not=UNCLEAR)


def _holds(match: Match, *, word_first: bool) -> bool:
    """Either part of a phrase may be half lost if the other is plain, above all what follows the word."""
    if match.word_miss > _UNCLEAR_MISS:
        return match.rest_miss <= _SIGN_MISS
    return match.rest_miss <= _REST_MISS or (word_first and match.word_miss <= _SIGN_MISS)


def _likeliest(candidates: Iterable[Mention]) -> list[Mention]:
    """One for each place. A whole phrase goes before a bare word."""
    places: list[list[Mention]] = []
    for mention in sorted(candidates):
        if places and any(mention.match.overlaps(other.match) for other in places[-1]):
            places[-1].append(mention)
        else:
            places.append([mention])
    chosen = []
    for rivals in places:
        rivals.sort(key=lambda at: (at.one_word, bool(at.why_not), at.match.cost))
        while rivals:
            best, *others = rivals
            beaten = [at for at in others if at.match.overlaps(best.match)]
            rivals = [at for at in others if at not in beaten]
            close = [at for at in beaten if at.match.cost < best.match.cost + _CLEAR_LEAD]
            cues = frozenset(at.cue for at in close if at.one_word == best.one_word) - {best.cue}
            miss = best.match.word_miss
            why_not = UNCLEAR if miss > _UNCLEAR_MISS else best.why_not
            chosen.append(
                best._replace(marginal=bool(cues) or miss > _CLEAR_MISS, rivals=cues, why_not=why_not)
            )
    return sorted(chosen)


def _explained(transcript: Transcript, found: Sequence[Mention]) -> Iterator[Mention]:
    """An explanation has a condition, "when I say touch your head", and often goes on: "touch your toes"."""
    conditions, contrasts = transcript.signs(_EXPLAINING), transcript.signs(_CONTRASTING)
    meanings_s = [sign.start_s for sign in transcript.find("means", _SIGN_MISS / 2)]
    open_s, previous_s = None, 0.0
    for mention in found:
        start_s = mention.match.start_s
        condition, contrast = (
            any(
                max(previous_s, start_s - _PAUSE_S) < sign.end_s < mention.time_s + 0.1
                and letters_in(transcript.between(sign.end_s, start_s)) <= _AFTERTHOUGHT
                for sign in signs
            )
            for signs in (conditions, contrasts)
        )
        condition |= any(-0.1 < at_s - mention.match.end_s < _BREATH_S for at_s in meanings_s)
        follows = open_s is not None and _runs_on(transcript, open_s, start_s)
        yield mention._replace(why_not=EXPLANATION) if condition or contrast or follows else mention
        previous_s = mention.match.end_s
        open_s = previous_s if condition or contrast else None


def _runs_on(transcript: Transcript, from_s: float, to_s: float) -> bool:
    """Whether the speaker goes from one moment to the other in a few words, and without a real pause."""
    words = transcript.between(from_s, to_s)
    ends_s, starts_s = [from_s, *(word.end_s for word in words)], [*(word.start_s for word in words), to_s]
    pauses_s = [start_s - end_s for end_s, start_s in zip(ends_s, starts_s, strict=True)]
    return max(pauses_s) < _PAUSE_S and (not words or pauses_s[-1] < _BREATH_S) and letters_in(words) < 25
