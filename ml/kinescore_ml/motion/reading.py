"""Which reader a motion file goes to."""

from pathlib import Path

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import limits
from kinescore_ml.motion.bvh import read_bvh
from kinescore_ml.motion.keypoints import LAYOUTS
from kinescore_ml.motion.kinect import read_kinect
from kinescore_ml.motion.markers import read_c3d, read_trc
from kinescore_ml.motion.openpose import read_folder, read_zip
from kinescore_ml.pose import PoseSequence

SUFFIXES = (".csv", ".trc", ".c3d", ".bvh", ".json", ".zip", ".npz")


def is_motion(path: Path | str) -> bool:
    """By its suffix, in any case. A folder is taken to be OpenPose's."""
    return Path(path).suffix.casefold() in SUFFIXES or Path(path).is_dir()


def read_motion(
    path: Path | str, *, fps: float | None = None, layout: str | None = None, suffix: str | None = None
) -> PoseSequence:
    """The pose in a motion file, or in a folder of OpenPose files.

    `fps` is used only where the file has no times, and `layout`, one of `LAYOUTS`, only for OpenPose. If one
    is needed and not given, `MissingOptionError` says which. `suffix` is for a file that is kept under
    another name, such as an upload: then nothing beside that one file is read.
    """
    path = Path(path)
    kind = f".{(suffix or path.suffix).casefold().lstrip('.')}"
    layout = layout.casefold() if layout else None
    if layout and layout not in LAYOUTS:
        raise BadInputError(f"“{layout[:40]}” is an unknown layout. There are: {', '.join(LAYOUTS)}.")
    try:
        if suffix is None and (path.is_dir() or (kind == ".json" and path.is_file())):
            return read_folder(path, fps, layout)
        if kind not in SUFFIXES:
            raise BadInputError(f"A motion file's name ends in one of {', '.join(SUFFIXES)}.")
        if kind == ".npz" and path.is_file():
            return PoseSequence.load(path)
        limits.check_bytes(size := path.stat().st_size)
        if not size:
            raise BadInputError("The motion file is empty.")
        data = path.read_bytes()
    except OSError as error:
        raise BadInputError(f"Can't read the motion file: {error.strerror}.") from error
    match kind:
        case ".csv":
            return read_kinect(data, fps)
        case ".trc":
            return read_trc(data)
        case ".c3d":
            return read_c3d(data)
        case ".bvh":
            return read_bvh(data)
        case ".zip":
            return read_zip(data, fps, layout)
    raise BadInputError("One OpenPose file holds one frame. Make a zip of the whole folder, and give that.")
