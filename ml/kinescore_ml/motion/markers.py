"""The two files of motion capture labs: TRC, which is text, and C3D, which is not."""

import io
import warnings
from collections.abc import Sequence

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import limits, table
from kinescore_ml.motion.conversion import child_of, from_joints
from kinescore_ml.pose import PoseSequence
from kinescore_ml.types import Floats

_UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_C3D_KEY = b"\x50"


def read_trc(data: bytes) -> PoseSequence:
    lines = table.lines_of(data)
    separator = table.separator_of(lines)
    head = list(table.rows_of(lines[: table.HEAD_LINES], separator))
    openings = [table.words(row.cells[0]) for row in head]
    if "datarate" not in openings[:-1] or "frame" not in openings:
        raise BadInputError("This is not a TRC file: it lacks the lines that start with DataRate and Frame#.")
    facts_at, names_at = openings.index("datarate"), openings.index("frame")
    facts = dict(zip(map(table.words, head[facts_at].cells), head[facts_at + 1].cells, strict=False))
    names = [name.strip() for name in head[names_at].cells[2:] if name.strip()]
    body = lines[names_at + 1 :]
    body = body[1:] if body and body[0].text.lstrip(f' "{separator}')[:1] in "xX" else body
    limits.check_counts(len(body), len(names))
    if len(body) < (stated := table.number(facts.get("numframes", "")) or 0):
        raise BadInputError(
            f"The TRC file has {len(body)} of its {stated:.0f} frames. It may have been cut short."
        )

    finished = data.rstrip(b"\0").endswith((b"\n", b"\r"))
    width = 2 + 3 * len(names)
    values = np.empty((len(body), width))
    for frame, row in enumerate(table.rows_of(body, separator)):
        table.check_width(row, width)
        # Some writers leave off the gaps at the end of a line. On an unfinished last line, that is a cut.
        if (frame < len(body) - 1 or finished) and separator != " ":
            row.cells.extend([""] * (width - len(row.cells)))
        values[frame] = table.numbers(row, range(width))
    time_s = values[:, 1]
    rate = table.number(facts.get("datarate", "")) or np.nan
    # Times are often rounded to 0.01 s or so. Where the stated rate agrees with them, it is more exact.
    if rate > 0 and np.allclose(
        time_s - time_s[:1], by_rate := (values[:, 0] - values[:1, 0]) / rate, atol=0.011, rtol=0
    ):
        time_s = by_rate
    xyz = values[:, 2:].reshape(len(body), len(names), 3)
    return _pose(names, time_s, xyz, "TRC", facts.get("units", ""))


def read_c3d(data: bytes) -> PoseSequence:
    import c3d  # type: ignore[import-untyped]

    if data[1:2] != _C3D_KEY:
        raise BadInputError("This is not a C3D file.")
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of every file without force plates.
            reader = c3d.Reader(io.BytesIO(data))
            count, frames, rate = int(reader.point_used), int(reader.frame_count), float(reader.point_rate)
            limits.check_counts(frames, count)
            names = [str(label).strip() for label in reader.point_labels[:count]]
            units = reader.get("POINT:UNITS")
            unit = units.string_value if units else ""
            points = [frame[: len(names), :4] for _, frame, _ in reader.read_frames(analog_transform=False)]
    except BadInputError:
        raise
    except Exception as error:  # The package checks little, so damage ends in errors of every kind.
        raise BadInputError("The C3D file is damaged: its header and parameters can't be read.") from error
    if len(points) < max(frames, 1):
        raise BadInputError(
            f"The C3D file has {len(points)} of its {frames} frames. It may have been cut short."
        )
    values = np.array(points)
    xyz = np.where(values[..., 3:] < 0, np.nan, values[..., :3])  # A negative residual marks a gap.
    return _pose(names, np.arange(len(xyz)) / limits.checked_rate(rate), xyz, "C3D", unit)


def _pose(names: Sequence[str], time_s: Floats, xyz: Floats, made_by: str, unit: str) -> PoseSequence:
    """Where a file holds several people, each one's markers are called `Subject:Marker`."""
    subjects: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        subjects.setdefault(name.rpartition(":")[0], []).append(column)

    def pose(columns: list[int]) -> PoseSequence:
        own = [names[column] for column in columns]
        return from_joints(own, time_s, xyz[:, columns], made_by, unit_m=_UNITS_M.get(table.words(unit)))

    return child_of(pose, sorted(subjects.values(), key=len, reverse=True) or [[]])
