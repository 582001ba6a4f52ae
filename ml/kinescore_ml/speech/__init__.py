"""Cues from the sound track. `listening.hear` makes a `Hearing`; it is apart because it loads a network."""

from kinescore_ml.speech.beats import find_beats
from kinescore_ml.speech.cues import HeardCues, LeftOut, cues_heard
from kinescore_ml.speech.hearing import Hearing, Word

__all__ = ["HeardCues", "Hearing", "LeftOut", "Word", "cues_heard", "find_beats"]
