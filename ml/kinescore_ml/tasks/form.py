"""A form: the versioned data that sets a task up. A scorer adds its own rules in a subclass."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

MAX_CUES = 2000

Side = Literal["left", "right"]
Word = Annotated[str, Meta(pattern=r"^[a-z][a-z_]{0,39}\Z")]
Phrase = Annotated[str, Meta(pattern=r"^[a-z' ]{0,40}\*[a-z][a-z' ]{0,40}\Z")]
Seconds = Annotated[float, Meta(gt=0, le=600)]
Share = Annotated[float, Meta(gt=0, le=1)]
Edge = Annotated[float, Meta(ge=0, le=10**6)]


class Form(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]{0,59}\Z")]
    version: Annotated[int, Meta(ge=1, le=9999)]
    scorer: Word
    title: Annotated[str, Meta(min_length=1, max_length=100)]
    instructions: Annotated[str, Meta(max_length=1000)]
    order: Annotated[tuple[Word, ...], Meta(max_length=MAX_CUES)] = ()
    """The cues, as they are given."""
    items: Annotated[int, Meta(ge=1, le=MAX_CUES)] | None = None
    """How many items the bands were set for: as many as there are in `order`, unless it says otherwise."""
    beats_a_minute: Annotated[float, Meta(ge=10, le=300)] | None = None
    cue_every_s: Seconds | None = None
    """For a task without a beat, when its cues are played rather than spoken at the child's pace."""
    bands: dict[Word, tuple[Edge, Edge]] = {}
    """For each measure that has bands, the values from which the middle and the full band begin."""
    phrases: dict[Word, tuple[Phrase, ...]] = {}
    """How each cue is spoken, with a star before the deciding word: `touch your *head`."""
    keywords: tuple[Annotated[str, Meta(min_length=2, max_length=60)], ...] = ()
    """What an examiner is likely to say when explaining this task, and not another."""

    def __post_init__(self) -> None:
        if self.order and self.items not in (None, len(self.order)):
            raise ValueError(f"`order` has {len(self.order)} cues, but `items` is {self.items}")
        if self.order:
            force_setattr(self, "items", len(self.order))
        for measure, (middle, full) in self.bands.items():
            if middle > full:
                raise ValueError(f"the middle band of `{measure}` begins above its full band")

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def beat_s(self) -> float | None:
        return 60 / self.beats_a_minute if self.beats_a_minute else None


def check_pairs(pairs: Sequence[tuple[str, str]]) -> None:
    if any(set(one) & set(other) for one, other in combinations(pairs, 2)):
        raise ValueError("a part can be in one pair only")
