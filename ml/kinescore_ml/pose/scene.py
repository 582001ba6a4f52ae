"""Everybody who was found in a video. Any of them becomes a pose without the video or a network."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import count, islice
from typing import IO, Self

import numpy as np

from kinescore_ml.pose.lifting import Build
from kinescore_ml.pose.sequence import PoseSequence
from kinescore_ml.pose.skeleton import JOINTS, OPPOSITE
from kinescore_ml.pose.smoothing import running_median, smooth_at
from kinescore_ml.pose.track import CONFIDENCE, IMAGE, Track, in_order
from kinescore_ml.types import Floats

FORMAT_VERSION = 1

_SIZE_WINDOW_S = 2.0
_FRAMES_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Scene:
    time_s: Floats
    image_size: tuple[int, int]
    duration_s: float
    made_by: str
    people: tuple[Sequence[Track], ...]
    """Each person's tracks. A person is known by their position here."""

    def pose(
        self, people: Sequence[int], *, mirrored: bool = False, height_m: float | None = None
    ) -> PoseSequence:
        """The pose of one person, who may have been taken for several; or of nobody.

        `mirrored` says that the picture is a mirror image. Without `height_m`, anybody is about 1.6 m.
        """
        rows = (len(self.time_s), len(JOINTS))
        image_xy, xyz_m, confidence = (np.full(rows + more, np.nan, np.float32) for more in ((2,), (3,), ()))
        tracks = in_order([track for person in people for track in self.people[person]])
        order = OPPOSITE if mirrored else slice(None)
        build = None
        for track in tracks:
            build = build or Build.of(tracks, height_m)
            size = running_median(track.time_s, track.size, _SIZE_WINDOW_S)
            first, last = np.searchsorted(self.time_s, track.time_s[[0, -1]])
            for start in range(first, last + 1, _FRAMES_AT_ONCE):
                frames = slice(start, min(start + _FRAMES_AT_ONCE, last + 1))
                at_s = self.time_s[frames]
                joints = smooth_at(track.time_s, track.joints, at_s)
                image_xy[frames] = joints[:, order, IMAGE]
                confidence[frames] = joints[:, order, CONFIDENCE].clip(0, 1)
                xyz_m[frames] = build.lift(joints, np.interp(at_s, track.time_s, size), self.image_size)[
                    :, order
                ]
        if mirrored:
            xyz_m[..., 0] *= -1
        return PoseSequence(
            self.time_s, image_xy, xyz_m, confidence, self.image_size, self.duration_s, self.made_by
        )

    def save(self, file: IO[bytes]) -> None:
        tracks = [track for person in self.people for track in person]
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            time_s=self.time_s,
            image_size=self.image_size,
            duration_s=self.duration_s,
            made_by=self.made_by,
            tracks_by_person=[len(person) for person in self.people],
            allow_pickle=False,
            **{
                f"track_{n}_{name}": array
                for n, track in enumerate(tracks)
                for name, array in vars(track).items()
            },
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        """A file that `save` wrote."""
        with np.load(file) as stored:
            tracks = (Track(*(stored[f"track_{n}_{field.name}"] for field in fields(Track))) for n in count())
            people = tuple(list(islice(tracks, number)) for number in stored["tracks_by_person"])
            width, height = stored["image_size"].tolist()
            return cls(
                stored["time_s"], (width, height), float(stored["duration_s"]), str(stored["made_by"]), people
            )
