"""The one pose type, whatever its source, and its `.npz` file."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar, Self

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import JOINTS
from kinescore_ml.types import Floats, Mask

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class PoseSequence:
    """One person's joints, with a row for every frame. A frame without the person is NaN, never zero."""

    joints: ClassVar[tuple[str, ...]] = JOINTS

    time_s: Floats
    """[T] When each frame appears, in seconds from the first displayed frame."""
    image_xy: Floats
    """[T, J, 2] Displayed pixels from the top left corner of the picture."""
    xyz_m: Floats
    """[T, J, 3] Metres: X to the right of the picture, Y up from the floor, Z towards the camera."""
    confidence: Floats
    """[T, J] How likely it is that the joint is in the picture and not hidden."""
    image_size: tuple[int, int]
    """Displayed width and height."""
    duration_s: float
    """When the last frame ends."""
    made_by: str
    """The name and version of what estimated the pose."""
    doubt: str | None = None
    """Why this may not be the child throughout, in words for the reviewer."""

    def __post_init__(self) -> None:
        rows = (len(self.time_s), len(self.joints))
        shapes = (self.image_xy.shape, self.xyz_m.shape, self.confidence.shape)
        if shapes != ((*rows, 2), (*rows, 3), rows):
            raise ValueError(f"the arrays need {rows[0]} frames of {rows[1]} joints")
        if not len(self.time_s) or not np.all(np.diff(self.time_s) > 0):
            raise ValueError("the frame times must increase")

    @property
    def seen(self) -> Mask:
        """[T] The frames that show the person."""
        return np.asarray(np.isfinite(self.xyz_m).all(axis=2).any(axis=1))

    def save(self, file: IO[bytes]) -> None:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            joints=self.joints,
            time_s=self.time_s,
            image_xy=self.image_xy,
            xyz_m=self.xyz_m,
            confidence=self.confidence,
            image_size=self.image_size,
            duration_s=self.duration_s,
            made_by=self.made_by,
            doubt=self.doubt or "",
        )

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> Self:
        try:
            with np.load(file) as stored:
                if stored["format_version"] > FORMAT_VERSION:
                    raise ValueError("a later version of kinescore wrote it")
                width, height = stored["image_size"].tolist()
                return cls(
                    time_s=stored["time_s"],
                    image_xy=stored["image_xy"],
                    xyz_m=stored["xyz_m"],
                    confidence=stored["confidence"],
                    image_size=(width, height),
                    duration_s=float(stored["duration_s"]),
                    made_by=str(stored["made_by"]),
                    doubt=str(stored["doubt"]) or None,
                )
        except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise BadInputError(f"This can't be read as a kinescore pose file: {error}.") from error
