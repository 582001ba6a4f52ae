"""Reading a cue file, `time_s,cue`, as people really save and type it."""

import csv
import difflib
import re
import unicodedata
from collections.abc import Sequence

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.base import BEAT, Task
from kinescore_ml.tasks.form import MAX_CUES
from kinescore_ml.tasks.observations import Cue
from kinescore_ml.tasks.registry import all_tasks
from kinescore_ml.text import decoded

MAX_BYTES = 1_000_000

_STOPPED_EARLY_S = 5.0
_TIME_HEADERS = {"times", "time", "timesec", "timeseconds", "seconds"}
_CUE_HEADERS = {"cue", "cues"}
_TIME = re.compile(
    r"(?:(?:(\d{1,2}):)?(\d{1,3}):)?(\d{1,6}(?:\.\d*)?|\.\d+)(?:e([+-]?\d{1,2}))? ?s?", re.ASCII
)
_SEPARATORS = ("\t", ";", "|", ",", " ")


def read_cues(data: bytes, task: Task) -> tuple[Cue, ...]:
    _check_size(data)
    return parse_cues(decoded(data, "The cue file", "Save it as CSV, with the columns time_s and cue."), task)


def parse_cues(text: str, task: Task) -> tuple[Cue, ...]:
    """The cues in order of time. The header may be left out if the time comes first."""
    _check_size(text)
    rows = _rows(text)
    if rows and not task.cues:
        raise BadInputError(f"{task.title} has no cues, so leave them out.")
    if len(rows) > MAX_CUES:
        raise BadInputError(f"There are {len(rows)} cues; the limit is {MAX_CUES}.")

    all_beats = task.cues == (BEAT,) and _may_be_beats({_plain(word) for _, _, word in rows})
    cues: dict[float, Cue] = {}
    for line, time, word in rows:
        try:
            cue = Cue(_seconds(time), BEAT if all_beats else _cue(word, task))
        except BadInputError as error:
            raise BadInputError(f"Line {line} of the cues: {error}") from None
        if cue.time_s in cues:
            raise BadInputError(f"Line {line} of the cues: there is already a cue at {cue.time_s:g} s.")
        cues[cue.time_s] = cue
    return tuple(sorted(cues.values()))


def check_cues_fit(cues: Sequence[Cue], duration_s: float) -> None:
    """Refuse cues that all lie far past the end. Otherwise, such items are merely not seen."""
    if cues and cues[0].time_s >= duration_s + _STOPPED_EARLY_S:
        raise BadInputError(
            f"The first cue is at {cues[0].time_s:g} s, but the recording lasts only {duration_s:.1f} s. "
            "Cue times are seconds from the start of the recording."
        )


def _check_size(content: bytes | str) -> None:
    if len(content) > MAX_BYTES:
        raise BadInputError(f"The cues take up more than {MAX_BYTES // 10**6} MB. Is it the right file?")


def _rows(text: str) -> list[tuple[int, str, str]]:
    """Line number, time and cue of each item."""
    lines = [
        (number, line)
        for number, line in enumerate(
            unicodedata.normalize("NFKC", text).lstrip("\ufeff").splitlines(), start=1
        )
        if re.search(r"\w", line) and not line.lstrip().startswith("# ")
    ]
    for position, (_, line) in enumerate(lines):
        for separator in _SEPARATORS:
            names = [re.sub(r"[\W_]", "", cell).casefold() for cell in _cells(line, separator)]
            time = next((column for column, name in enumerate(names) if name in _TIME_HEADERS), None)
            word = next((column for column, name in enumerate(names) if name in _CUE_HEADERS), None)
            if time is not None and word is not None:
                items = [item for item in lines[position + 1 :] if item[1] != line]
                return [_row(*item, separator, time, word, len(names)) for item in items]
    if lines and not re.match(r"""[\s"']*[\d.]""", lines[0][1]):
        raise BadInputError("The cues need the columns time_s and cue, with rows such as “1.5,head”.")
    return [_row(number, line, _separator(line), 0, 1, 2) for number, line in lines]


def _separator(line: str) -> str:
    """Of a line with no header to go by: what stands between the time and the word."""
    gap = re.search(r"[^\w.:]*(?=[^\W\d]{2})", line)
    return next((mark for mark in _SEPARATORS if gap and mark in gap[0]), ",")


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise BadInputError(f"The cues can't be read as CSV: {error}.") from error
    return [cell.strip().strip("'") for cell in cells]


def _row(number: int, line: str, separator: str, time: int, word: int, width: int) -> tuple[int, str, str]:
    cells = line.split(maxsplit=width - 1) if separator == " " else _cells(line, separator)
    if any(cells[width:]) or len(cells) <= max(time, word):
        raise BadInputError(
            f"Line {number} of the cues: “{line.strip()[:60]}” doesn't split into one time and one cue. "
            "Write it like “1.5,head”."
        )
    return number, cells[time], cells[word]


def _seconds(text: str) -> float:
    match = _TIME.fullmatch(text.replace(",", ".").casefold().removeprefix("+"))
    if not match:
        raise BadInputError(
            f"“{text[:60]}” is not a time. Write seconds from the start, like 12.5 or 0:12.5."
        )
    hours, minutes, seconds, exponent = (group or "0" for group in match.groups())
    return round(3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}e{exponent}"), 6)


def _plain(text: str) -> str:
    return " ".join(re.sub("[_-]", " ", text.casefold().strip(".! ")).split()).removeprefix("touch your ")


def _may_be_beats(words: set[str]) -> bool:
    """A beat goes by many names: step, pass, a count, a side. But a mix of cues is another task's file."""
    if len(words) < 2:
        return True
    return words.isdisjoint({cue for task in all_tasks().values() for cue in task.cues} - {BEAT, *SIDES})


def _cue(text: str, task: Task) -> str:
    """The word, or a phrase in which the form has it spoken."""
    word = _plain(text)
    for cue in task.cues:
        if {word, f"{word}s"} & {
            _plain(at.replace("*", "")) for at in (cue, *task.form.phrases.get(cue, ()))
        }:
            return cue
    near = difflib.get_close_matches(word[:60], task.cues, n=1)
    hint = f" Did you mean “{near[0]}”?" if near else ""
    raise BadInputError(f"“{text[:60]}” is an unknown cue. {task.name} has: {', '.join(task.cues)}.{hint}")
