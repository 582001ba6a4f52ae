"""Which networks there are, and what a runtime owes them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kinescore_ml.errors import BadInputError
from kinescore_ml.types import Floats, Image


@dataclass(frozen=True)
class Network:
    name: str
    size: int
    """The side of its square RGB input."""
    black: float
    """The input value for a pixel of 0; that for 255 is always 1."""
    outputs: tuple[str, ...]
    """The heads that are used. The others are never computed."""

    @property
    def path(self) -> Path:
        folder = Path(os.environ.get("KINESCORE_MODEL_DIR") or Path(__file__).parents[1] / "weights")
        path = folder / f"{self.name}.tflite"
        if not path.is_file():
            raise BadInputError(f"The network {path} is missing. Reinstall, or check KINESCORE_MODEL_DIR.")
        return path


BODY_DETECTOR = Network("pose_detection", 224, -1, ("Identity", "Identity_1"))
"""Boxes and key points [2254, 12], and their logits [2254, 1]."""
BODY = Network("pose_landmark_full", 256, 0, ("Identity", "Identity_1", "Identity_3", "Identity_4"))
"""Landmarks [39 * 5], presence [1], heat maps [64, 64, 39] and metres [39 * 3]."""


class Runtime(Protocol):
    name: str
    batch_size: int
    """How many images are worth gathering for one call."""

    def load(self, network: Network) -> None:
        """Get ready to run a network, which `run` would otherwise do first."""

    def run(self, network: Network, images: Sequence[Image]) -> list[Floats]:
        """The network's outputs, each with a row for every image. Threads may call this at once."""
