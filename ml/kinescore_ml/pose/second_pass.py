"""Reading a video again, for a closer look at a pose that was made from it."""

import math
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.sequence import PoseSequence
from kinescore_ml.types import Progress
from kinescore_ml.video import Picture, pictures

_OTHER_VIDEO = "This pose was not made from this video: their frames differ. Estimate the pose again."


def pictures_of(
    video: Path, pose: PoseSequence, progress: Progress | None
) -> Generator[tuple[int, Picture], None, None]:
    """Each row of the pose with its picture. Another video is refused."""
    times_s = iter(pose.time_s.tolist())
    with closing(pictures(video)) as source:
        for frame, picture in enumerate(source):
            same_time = abs(picture.time_s - next(times_s, math.inf)) <= 1e-3
            if not same_time or (picture.display.width, picture.display.height) != pose.image_size:
                raise BadInputError(_OTHER_VIDEO)
            yield frame, picture
            if progress:
                progress((frame + 1) / len(pose.time_s))
    if next(times_s, None) is not None:
        raise BadInputError(_OTHER_VIDEO)
