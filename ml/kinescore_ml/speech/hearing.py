"""What a recording's sound holds, whatever the task. It is small, and reading it needs no network."""

import re
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from string import ascii_lowercase
from typing import IO, NamedTuple, Self

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.types import Floats, Ints

FORMAT_VERSION = 1

ALPHABET = f"_ {ascii_lowercase}"
BLANK, SPACE = 0, 1
"""A frame in which no letter begins, and one that ends a word."""
FRAME_S = 0.02

_WORD_BREAK_S = 0.3
_FARTHEST = 25.0
_STEPS_A_NAT = 10


class Word(NamedTuple):
    text: str
    """The likeliest spelling, in small letters. In noise it is often no English word."""
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Hearing:
    has_sound: bool
    time_s: Floats = field(default_factory=lambda: np.empty(0))
    """[N] of the speech model's frames, which cover only the stretches with a voice."""
    shortfall: Floats = field(default_factory=lambda: np.empty((0, len(ALPHABET)), np.float32))
    """[N, ALPHABET]: by how much each letter's log-probability falls short of the frame's best."""
    beats_s: Floats = field(default_factory=lambda: np.empty(0))
    """A metronome's clicks."""
    made_by: str = ""
    """The speech model, if there was a voice to run it on."""

    @cached_property
    def likeliest(self) -> Ints:
        """[N] positions in the alphabet."""
        return np.asarray(self.shortfall.argmin(axis=1))

    @cached_property
    def spelled(self) -> tuple[Ints, ...]:
        """For each word, the frames in which its letters begin."""
        letters = np.flatnonzero((self.likeliest > SPACE) & (np.diff(self.likeliest, prepend=BLANK) != 0))
        spaces = np.cumsum(self.likeliest == SPACE)[letters]
        breaks = (np.diff(spaces) > 0) | (np.diff(self.time_s[letters]) > _WORD_BREAK_S)
        return tuple(np.split(letters, np.flatnonzero(breaks) + 1)) if len(letters) else ()

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(
            Word(
                "".join(ALPHABET[letter] for letter in self.likeliest[frames]),
                round(float(self.time_s[frames[0]]), 3),
                round(float(self.time_s[frames[-1]]) + FRAME_S, 3),
            )
            for frames in self.spelled
        )

    def text(self, start_s: float, end_s: float) -> str:
        return " ".join(word.text for word in self.words if word.end_s > start_s and word.start_s <= end_s)

    def between(self, start_s: float, end_s: float) -> Self:
        frames = slice(*np.searchsorted(self.time_s, [start_s, end_s]))
        beats_s = self.beats_s[(start_s <= self.beats_s) & (self.beats_s < end_s)]
        return type(self)(self.has_sound, self.time_s[frames], self.shortfall[frames], beats_s, self.made_by)

    def save(self, file: IO[bytes]) -> None:
        np.savez_compressed(
            file,
            format_version=FORMAT_VERSION,
            has_sound=self.has_sound,
            time_s=self.time_s,
            shortfall=_steps(self.shortfall),
            beats_s=self.beats_s,
            made_by=self.made_by,
            allow_pickle=False,
        )

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> Self:
        """A file that `save` wrote."""
        try:
            with np.load(file) as stored:
                if stored["format_version"] > FORMAT_VERSION:
                    raise ValueError("a later version of kinescore wrote it")
                time_s, beats_s, made_by = stored["time_s"], stored["beats_s"], str(stored["made_by"])
                return cls(bool(stored["has_sound"]), time_s, _nats(stored["shortfall"]), beats_s, made_by)
        except (EOFError, KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
            raise BadInputError(f"This can't be read as what kinescore heard: {error}.") from error


def as_stored(shortfall: Floats) -> Floats:
    """Rounded as `save` does it, so that a stored hearing gives the same cues as a fresh one."""
    return _nats(_steps(shortfall))


def letters_of(text: str) -> list[int]:
    """Positions in the alphabet. Spaces and punctuation are dropped."""
    return [ALPHABET.index(letter) for letter in re.findall("[a-z]", text.lower())]


def _steps(shortfall: Floats) -> Ints:
    # Rounding up keeps the best letter alone at zero. The allowance is for float32's error.
    return np.asarray(np.ceil(shortfall.clip(0, _FARTHEST) * _STEPS_A_NAT - 1e-3), np.uint8)


def _nats(steps: Ints) -> Floats:
    return steps.astype(np.float32) / np.float32(_STEPS_A_NAT)
