"""Kinect skeletons in CSV: a row for each frame, with named columns or in one headerless layout."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import limits, table
from kinescore_ml.motion.conversion import MAX_BODIES, child_of, from_joints
from kinescore_ml.motion.table import Row
from kinescore_ml.pose import PoseSequence
from kinescore_ml.types import Floats, Mask

V2_JOINTS = (
    *("SpineBase", "SpineMid", "Neck", "Head"),
    *(part + side for side in ("Left", "Right") for part in ("Shoulder", "Elbow", "Wrist", "Hand")),
    *(part + side for side in ("Left", "Right") for part in ("Hip", "Knee", "Ankle", "Foot")),
    "SpineShoulder",
    *(part + side for side in ("Left", "Right") for part in ("HandTip", "Thumb")),
)
"""In the order of the SDK's `JointType`."""
INFERRED = 0.4
"""The confidence of a joint that the sensor guessed."""

_STATES = {"nottracked": "0", "inferred": "1", "tracked": "2"}
_AXIS = re.compile(r"(.+?)(?:position|pos)?([xyz])(?:mm|cm|m)?")
_STATE = re.compile(r"(.+?)(?:tracking)?(?:state|status)")
_TIME = re.compile(
    r"(?:relative|elapsed|frame)?time(?:stamp)?(?:s|sec|seconds|ms|us|usec|ns|ticks)?|t|seconds|ticks"
)
_PERSON = re.compile(r"(?:body|tracking|skeleton|person)(?:id|index)")
_CLOCK = re.compile(r"(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)Z?\s*$")
_NUMBER = re.compile(r"(?<!\w)\d")
_TIME_UNITS_S = np.array([1, 1e-3, 1e-6, 1e-7, 1e-9])
_RATES = (4, 30, 130)
"""The least, the usual and the most frames a second, by which the unit of the times is told."""
_MIN_JOINTS = 4


@dataclass
class _Columns:
    width: int
    time: int | None = None
    person: int | None = None
    joints: dict[str, list[int]] = field(default_factory=dict)
    states: dict[str, int] = field(default_factory=dict)


def read_kinect(data: bytes, fps: float | None) -> PoseSequence:
    lines = table.lines_of(data)
    separator = table.separator_of(lines)
    columns, body = _layout(lines, separator)
    if columns.time is not None:  # Recorders that poll the sensor write some frames twice.
        body = [next(same) for _, same in groupby(body, key=lambda line: line.text)]
    limits.check_counts(len(body), len(columns.joints))
    stamps, ids, xyz, confidence = _values(table.rows_of(body, separator), columns)
    together = np.any((stamps[1:] == stamps[:-1]) & (ids[1:] != ids[:-1]))
    if columns.time is None and len(set(ids)) > 1:
        raise BadInputError(
            "The motion file has several bodies, and no column of times to tell its frames by."
        )
    # A body is numbered anew whenever the sensor finds it again, so numbers count only in company.
    starts = np.append(True, (stamps[1:] != stamps[:-1]) | (ids[1:] == ids[:-1]))
    frame = np.cumsum(starts) - 1
    time_s = _seconds(stamps[starts], columns.time is not None, fps)

    def pose(rows: Mask) -> PoseSequence:
        own, sure = np.full((len(time_s), *xyz.shape[1:]), np.nan), np.ones((len(time_s), xyz.shape[1]))
        own[frame[rows]], sure[frame[rows]] = xyz[rows], confidence[rows]
        return from_joints(list(columns.joints), time_s, own, "Kinect CSV", confidence=sure, tilted=True)

    bodies = [ids == one for one, _ in Counter(ids).most_common(MAX_BODIES)]
    return child_of(pose, bodies if together else [np.ones(len(ids), bool)])


def _values(rows: Iterable[Row], columns: _Columns) -> tuple[Floats, NDArray[np.str_], Floats, Floats]:
    """For each row: its time in the file's own unit, whose it is, the places and their confidence."""
    axes = [column for joint in columns.joints.values() for column in joint]
    places, states, times, people = [], [], [], []
    for row in rows:
        table.check_width(row, columns.width)
        places.append(table.numbers(row, axes).reshape(-1, 3))
        row.cells.extend([""] * (columns.width - len(row.cells)))
        states.append(_states(row, columns))
        times.append(np.nan if columns.time is None else _time(row, columns.time))
        people.append("" if columns.person is None else row.cells[columns.person].strip()[:40])
    if not places:
        raise BadInputError("The motion file has a header, but no frames.")
    xyz, state = np.array(places), np.array(states)
    xyz[state == 0] = np.nan
    return np.array(times), np.array(people), xyz, np.where(state == 1, INFERRED, 1.0)


def _layout(lines: list[table.Line], separator: str) -> tuple[_Columns, list[table.Line]]:
    """The columns, and the lines that hold frames."""
    head = list(table.rows_of(lines[: table.HEAD_LINES], separator))
    for position, row in enumerate(head):
        if len((columns := _named(row.cells)).joints) >= _MIN_JOINTS:
            # A row of units, or the header again, has no number in it.
            return columns, [line for line in lines[position + 1 :] if _NUMBER.search(line.text)]
    states = {name: 4 * number for number, name in enumerate(V2_JOINTS, start=1)}
    joints = {name: [state - 3, state - 2, state - 1] for name, state in states.items()}
    columns = _Columns(1 + 4 * len(V2_JOINTS), 0, None, joints, states)
    for position, row in enumerate(head):
        if len(row.cells) >= columns.width and all(
            table.number(row.cells[at]) in (0, 1, 2) for at in states.values()
        ):
            return columns, lines[position:]
    raise BadInputError(
        "This CSV file holds no skeleton. It needs a row for each frame, with columns such as HeadX, HeadY "
        "and HeadZ, or else the time and then x, y, z and state for each of Kinect v2's 25 joints."
    )


def _named(cells: Sequence[str]) -> _Columns:
    columns, axes = _Columns(len(cells)), dict[str, dict[str, int]]()
    for column, name in enumerate(map(table.words, cells)):
        if _TIME.fullmatch(name):
            columns.time = column if columns.time is None else columns.time
        elif _PERSON.fullmatch(name):
            columns.person = column
        elif state := _STATE.fullmatch(name):
            columns.states[state[1]] = column
        elif axis := _AXIS.fullmatch(name):
            if axis[2] in axes.setdefault(axis[1], {}):
                raise BadInputError(f"The motion file has two columns called “{cells[column][:40]}”.")
            axes[axis[1]][axis[2]] = column
    columns.joints = {name: [at[axis] for axis in "xyz"] for name, at in axes.items() if len(at) == 3}
    return columns


def _states(row: Row, columns: _Columns) -> Floats:
    """0 for lost, 1 for inferred and 2 for tracked, which is assumed where nothing is said."""
    cells = [row.cells[columns.states[name]] if name in columns.states else "2" for name in columns.joints]
    cells = [cell if cell.isdigit() else _STATES.get(table.words(cell), cell) for cell in cells]
    return table.numbers(Row(row.number, cells), range(len(cells)))


def _time(row: Row, column: int) -> float:
    if clock := _CLOCK.search(row.cells[column]):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return float(table.numbers(row, [column])[0])


def _seconds(stamps: Floats, timed: bool, fps: float | None) -> Floats:
    steps = np.diff(stamps)
    if timed and not np.any(steps > 0):
        return stamps  # For the check of the clock to name the frame.
    if timed:
        least, usual, most = _RATES
        rates = 1 / (_TIME_UNITS_S * np.median(steps[steps > 0]))
        best = np.argmin(np.abs(np.log(rates / usual)))
        if least <= rates[best] <= most:
            return np.asarray((stamps - stamps[0]) * _TIME_UNITS_S[best])
    return np.arange(len(stamps)) / limits.given_rate(fps)
