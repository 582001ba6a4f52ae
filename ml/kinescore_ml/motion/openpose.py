"""OpenPose's output: a JSON file for each frame, in a folder or in a zip of one."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import limits, table
from kinescore_ml.motion.crowd import follow_child
from kinescore_ml.motion.keypoints import as_joints, find_layout
from kinescore_ml.pose import PoseSequence
from kinescore_ml.types import Floats

MAX_FRAME_BYTES = 10**6
MAX_PEOPLE_IN_A_FRAME = 50

_NAME = re.compile(r"(.*?)(\d{1,15})(\D*)\.json", re.IGNORECASE)
_MAX_PIXEL = 10**5
_MIN_PICTURE_PX = 10


def read_folder(path: Path, fps: float | None, layout: str | None) -> PoseSequence:
    """The folder, or one of its files, which stands for all that are numbered like it."""
    folder = path if path.is_dir() else path.parent
    names = [entry.name for entry in islice(folder.iterdir(), 10 * limits.MAX_FRAMES)]
    if path != folder:
        _check_frame(path.stat().st_size)
        _people(path.read_bytes(), "The file")
        names = [name for name in names if _series(name) == _series(path.name)]
    files = {number: folder / name for number, name in _numbered(names).items() if (folder / name).is_file()}
    sizes = {number: file.stat().st_size for number, file in files.items()}
    return _read(sizes, lambda number: files[number].read_bytes(), fps, layout)


def read_zip(data: bytes, fps: float | None, layout: str | None) -> PoseSequence:
    """Nothing is unpacked to the disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = {
                number: archive.getinfo(name) for number, name in _numbered(archive.namelist()).items()
            }
            if any(
                entry.compress_type > zipfile.ZIP_DEFLATED or entry.flag_bits & 1
                for entry in entries.values()
            ):
                raise BadInputError(
                    "The zip file has a password or an unusual compression. Make a plain one."
                )

            def read(number: int) -> bytes:
                with archive.open(entries[number]) as member:
                    return member.read(MAX_FRAME_BYTES)  # The size that a zip states may be untrue.

            return _read({number: entry.file_size for number, entry in entries.items()}, read, fps, layout)
    except BadInputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise BadInputError("This is not an intact zip file. It may have been cut short.") from error


def _series(name: str) -> tuple[str, str] | None:
    """What stands before and after the frame's number. macOS adds a hidden twin to each file in a zip."""
    match = _NAME.fullmatch(name[-300:])
    return (match[1], match[3]) if match and not PurePosixPath(name).name.startswith(".") else None


def _numbered(names: Iterable[str]) -> dict[int, str]:
    frames = [name for name in names if _series(name)]
    if not frames:
        raise BadInputError(
            "There are no OpenPose files here: a numbered .json file for each frame is needed."
        )
    limits.check_counts(len(frames))
    numbered = {int(re.findall(r"\d{1,15}", name)[-1]): name for name in frames}
    if len(numbered) < len(frames) or len(set(map(_series, frames))) > 1:
        raise BadInputError("The OpenPose files are of more than one recording or camera. Give those of one.")
    return dict(sorted(numbered.items()))


def _check_frame(size: int) -> None:
    if size > MAX_FRAME_BYTES:
        raise BadInputError(
            f"A .json file has more than {MAX_FRAME_BYTES // 10**6} MB, which no frame from OpenPose has."
        )


def _read(
    sizes: dict[int, int], read: Callable[[int], bytes], fps: float | None, layout: str | None
) -> PoseSequence:
    _check_frame(max(sizes.values(), default=0))
    limits.check_bytes(sum(sizes.values()))
    frames = [_people(read(number), f"The file of frame {number}") for number in sizes]
    people = [person for frame in frames for person in frame]
    if not people:
        raise BadInputError("OpenPose found nobody in any frame.")
    if len({len(person) for person in people}) > 1:
        raise BadInputError("The OpenPose files differ in their number of points.")
    limits.check_counts(1, len(people[0]))
    points = np.array(people)
    # An unseen point has no confidence, and one beyond the picture is put on its edge.
    points[~((points > 0) & (points < _MAX_PIXEL)).all(axis=2)] = np.nan
    if not np.any(points[..., :2] > _MIN_PICTURE_PX):
        raise BadInputError("The OpenPose points are not in pixels. Run it again with --keypoint_scale 0.")
    layout = find_layout(points, layout)
    time_s, duration_s = limits.clock_from_zero(np.array(list(sizes)) / limits.given_rate(fps))
    frame = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    return follow_child(time_s, duration_s, frame, as_joints(points, layout), f"OpenPose {layout.upper()}")


def _people(data: bytes, which: str) -> list[Floats]:
    """For each, [K, 3] of x, y and confidence."""
    try:
        # Guessing the encoding takes longer than all else, and only a file that was saved again needs it.
        people = json.loads(data if data.isascii() else table.decode(data))["people"]
        lists = [person.get("pose_keypoints_2d", person.get("pose_keypoints", [])) for person in people]
        with np.errstate(over="ignore"):
            found = [np.array(values, np.float32).reshape(-1, 3) for values in lists if values]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise BadInputError(
            f"{which} is damaged, or not from OpenPose: it has no list of people and their points."
        ) from error
    if len(found) > MAX_PEOPLE_IN_A_FRAME:
        raise BadInputError(f"{which} has {len(found)} people; the limit is {MAX_PEOPLE_IN_A_FRAME}.")
    return found
