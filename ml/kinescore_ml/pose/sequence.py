"""The one pose type, whatever its source, and its `.npz` file."""

import math
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, Literal, Self, cast, get_args

import numpy as np
from numpy.typing import NDArray

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import JOINTS
from kinescore_ml.types import Floats, Mask

FORMAT_VERSION = 1

Depth = Literal["measured", "estimated", "unknown"]

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
HAND_PARTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in FINGERS[1:] for joint in ("mcp", "pip", "dip", "tip")),
)
"""The joints of one hand, in MediaPipe's order: each finger from its base to its tip."""
HAND_JOINTS = tuple(f"{side}_hand_{part}" for side in ("left", "right") for part in HAND_PARTS)
BODY_COLUMNS = slice(0, len(JOINTS))
HAND_COLUMNS = tuple(
    slice(len(JOINTS) + n * len(HAND_PARTS), len(JOINTS) + (n + 1) * len(HAND_PARTS)) for n in (0, 1)
)
"""Of the left hand and of the right one, in a pose that has hands."""

_MAX_FRAMES = 10**6
_MAX_TEXT_BYTES = 10**5
_NUMBERS, _DECIMALS, _WHOLE_NUMBERS, _TEXT = "fiu", "f", "iu", "U"  # NumPy's codes for kinds of value.
# What zipfile, its decompressor and NumPy's header parser raise on damaged bytes.
_DAMAGE = (ValueError, EOFError, RuntimeError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, eq=False)
class PoseSequence:
    """One person's joints, with a row for every frame. A frame without the person is NaN, never zero."""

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
    joints: tuple[str, ...] = JOINTS
    """[J] The body's joints, which `HAND_JOINTS` may follow."""
    depth: Depth = "estimated"
    """A sensor measures Z, a network estimates it from a picture, and points in a picture alone have none."""
    ball_xy: Floats | None = None
    """[T, 2] Where a ball that the person handles is in the picture, if one was looked for. NaN if unseen."""

    def __post_init__(self) -> None:
        _check_joints(self.joints)
        rows = (len(self.time_s), len(self.joints))
        shapes = (self.image_xy.shape, self.xyz_m.shape, self.confidence.shape)
        if shapes != ((*rows, 2), (*rows, 3), rows):
            raise ValueError(f"the arrays need {rows[0]} frames of {rows[1]} joints")
        if self.depth not in get_args(Depth):
            raise ValueError(f"`depth` must be one of {', '.join(get_args(Depth))}")
        if not len(self.time_s) or not np.all(np.diff(self.time_s) > 0):
            raise ValueError("the frame times must increase")

    @property
    def seen(self) -> Mask:
        """[T] The frames that show the person's body. A hand alone doesn't count."""
        return np.asarray(np.any(np.isfinite(self.xyz_m[:, BODY_COLUMNS]).all(axis=2), axis=1))

    @property
    def has_hands(self) -> bool:
        """Whether there are columns for the hands, seen or not."""
        return len(self.joints) > len(JOINTS)

    def on_frames(self, time_s: Floats, duration_s: float, rows: Callable[[Floats], Floats]) -> Self:
        """With other frames. `rows` makes theirs from each array that has a row for every frame."""
        return replace(
            self,
            time_s=time_s,
            duration_s=duration_s,
            image_xy=rows(self.image_xy),
            xyz_m=rows(self.xyz_m),
            confidence=rows(self.confidence),
            ball_xy=None if self.ball_xy is None else rows(self.ball_xy),
        )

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
            depth=self.depth,
            allow_pickle=False,
            **({} if self.ball_xy is None else {"ball_xy": self.ball_xy}),
        )

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> Self:
        try:
            with zipfile.ZipFile(file) as archive:
                return cls._from_archive(archive)
        except OSError as error:
            raise BadInputError(f"Can't read the pose file: {error.strerror or error}.") from error
        except _DAMAGE as error:
            cause = "it is not an intact .npz file" if isinstance(error, zipfile.BadZipFile) else error
            raise BadInputError(f"This can't be read as a kinescore pose file: {cause}.") from error

    @classmethod
    def _from_archive(cls, archive: zipfile.ZipFile) -> Self:
        if _read(archive, "format_version", _WHOLE_NUMBERS) > FORMAT_VERSION:
            raise ValueError("a later version of kinescore wrote it")
        joints = tuple(_read(archive, "joints", _TEXT, None).tolist())
        _check_joints(joints)
        time_s = _read(archive, "time_s", _NUMBERS, None).astype(float)
        duration_s = float(_read(archive, "duration_s", _NUMBERS))
        if not (
            math.isfinite(duration_s) and duration_s > 0 and np.all((time_s >= 0) & (time_s <= duration_s))
        ):
            raise ValueError("the frame times must lie between 0 and `duration_s`")
        width, height = _read(archive, "image_size", _WHOLE_NUMBERS, 2).tolist()
        if min(width, height) <= 0:
            raise ValueError("`image_size` must be positive")
        rows, has_ball = (len(time_s), len(joints)), "ball_xy.npy" in archive.namelist()
        return cls(
            time_s=time_s,
            image_xy=_read(archive, "image_xy", _DECIMALS, *rows, 2),
            xyz_m=_read(archive, "xyz_m", _DECIMALS, *rows, 3),
            confidence=_read(archive, "confidence", _DECIMALS, *rows),
            image_size=(width, height),
            duration_s=duration_s,
            made_by=str(_read(archive, "made_by", _TEXT)),
            doubt=str(_read(archive, "doubt", _TEXT)) or None,
            joints=joints,
            depth=cast(Depth, str(_read(archive, "depth", _TEXT))),
            ball_xy=_read(archive, "ball_xy", _DECIMALS, len(time_s), 2) if has_ball else None,
        )


def _check_joints(joints: tuple[str, ...]) -> None:
    if unknown := [name for name in joints if name not in JOINTS + HAND_JOINTS]:
        raise ValueError(f"“{unknown[0][:40]}” is an unknown joint")
    if joints not in (JOINTS, JOINTS + HAND_JOINTS):
        raise ValueError("joints are missing, repeated or out of order")


def _read(archive: zipfile.ZipFile, name: str, kinds: str, *shape: int | None) -> NDArray[Any]:
    """One array, whose header is checked before any memory is set aside. `None` in a shape is any length."""
    if f"{name}.npy" not in archive.namelist():
        raise ValueError(f"it has no `{name}`")
    entry = archive.getinfo(f"{name}.npy")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"`{name}` is compressed in an unknown way")
    with archive.open(entry) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"`{name}` is not a plain array")
        stated, _, dtype = np.lib.format.read_array_header_1_0(member)
        size = math.prod(stated) * dtype.itemsize
        if dtype.kind not in kinds:
            raise ValueError(f"`{name}` has values of the wrong type, {dtype}")
        if len(stated) != len(shape) or any(
            want not in (None, has) for want, has in zip(shape, stated, strict=True)
        ):
            raise ValueError(f"`{name}` has the wrong shape, {list(stated)}")
        if max(stated, default=0) > _MAX_FRAMES or (kinds == _TEXT and size > _MAX_TEXT_BYTES):
            raise ValueError(f"`{name}` is too large")
        if size != entry.file_size - member.tell():
            raise ValueError(f"`{name}` is not as long as it says")
        member.seek(0)
        values = np.lib.format.read_array(member)
    if dtype.kind == _DECIMALS and np.isinf(values).any():
        raise ValueError(f"`{name}` has infinite values")
    return values
