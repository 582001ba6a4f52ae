"""One decoded frame, addressed as it is displayed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from kinescore_ml.types import Floats, Image
from kinescore_ml.video.colour import Colours


@dataclass(frozen=True, eq=False)
class Display:
    """How a track's stored pixels are shown. Rotation, flips and pixel aspect are applied here alone."""

    width: int
    height: int
    to_stored: Floats
    """[2, 3] From displayed pixels to shares of the stored picture's width and height."""
    colours: Colours
    stored_aspect: float

    @classmethod
    def of(cls, track: VideoStream, frame: VideoFrame) -> Self:
        turn = np.eye(2)
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            stated = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].T.astype(float)
            across = abs(stated[0, 1]) > abs(stated[0, 0])
            turn = np.where(stated < 0, -1.0, 1.0) * (turn[::-1] if across else turn)
        square_width = round(frame.width * (track.sample_aspect_ratio or 1))
        width, height = np.abs(turn @ [square_width, frame.height]).astype(int).tolist()
        linear = turn.T / [width, height]
        to_stored = np.column_stack([linear, 0.5 - linear @ [width / 2, height / 2]])
        return cls(width, height, to_stored, Colours.of(frame), frame.width / frame.height)

    def fitting(self, frame: VideoFrame) -> Self:
        """A frame of another shape, as when a phone is turned while a browser records, gets bars."""
        wider = frame.width / frame.height / self.stored_aspect
        if abs(wider - 1) < 0.02:
            return self
        middle = np.array([0, 0, 0.5])
        return replace(
            self, to_stored=middle + (self.to_stored - middle) * np.maximum([[1 / wider], [wider]], 1)
        )


@dataclass(frozen=True, eq=False)
class Picture:
    """Stays in the decoder's own planes: only the part that is asked for is turned, scaled and coloured."""

    time_s: float
    frame: VideoFrame
    display: Display

    def cut(self, to_display: Floats, size: tuple[int, int], *, pad_black: bool = False) -> Image:
        """An RGB image of `size` (width, height), whose coordinates `to_display` [2, 3] maps into this one.

        Beyond the picture's edge, its last pixels repeat, unless `pad_black`.
        """
        shares = self.display.to_stored[:, :2] @ to_display
        shares[:, 2] += self.display.to_stored[:, 2]
        shares[:, 2] += shares[:, :2].sum(axis=1) / 2  # OpenCV counts from the middle of the first pixel.
        channels = []
        for plane, black in zip(self._planes, self.display.colours.black, strict=True):
            matrix = shares * [[plane.shape[1]], [plane.shape[0]]]
            matrix[:, 2] -= 0.5
            channels.append(
                cv2.warpAffine(
                    plane,
                    matrix,
                    size,
                    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                    borderMode=cv2.BORDER_CONSTANT if pad_black else cv2.BORDER_REPLICATE,
                    borderValue=(black,),
                )
            )
        return self.display.colours.to_rgb(cv2.merge(channels))

    def whole(self, size: tuple[int, int]) -> Image:
        """The whole picture as an RGB image of `size` (width, height)."""
        return self.cut(
            np.eye(2, 3) * [[self.display.width / size[0]], [self.display.height / size[1]]], size
        )

    @property
    def size_bytes(self) -> int:
        return sum(plane.nbytes for plane in self._planes)

    @cached_property
    def _planes(self) -> list[NDArray[Any]]:
        kind = np.uint8 if self.display.colours.bits == 8 else np.uint16
        return [
            np.asarray(plane).view(kind).reshape(plane.height, -1)[:, : plane.width]
            for plane in self.frame.planes[:3]
        ]
