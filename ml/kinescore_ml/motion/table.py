"""Tables of numbers in text, however a recorder or a spreadsheet saved them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.text import decoded
from kinescore_ml.types import Floats

HEAD_LINES = 30
"""A header is looked for this far."""

_SEPARATORS = "\t;|,"
_MIN_COLUMNS = 12
_GAPS = {"", "na", "n/a", "#n/a", "null", "none", "-", ".", "-nan(ind)"}


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    number: int
    cells: list[str]


def decode(data: bytes) -> str:
    return decoded(data, "The motion file")


def lines_of(data: bytes) -> list[Line]:
    """Those that hold anything but separators."""
    numbered = enumerate(decode(data).splitlines(), start=1)
    return [Line(number, text) for number, text in numbered if text.strip(f' "\x1a{_SEPARATORS}')]


def separator_of(lines: Sequence[Line]) -> str:
    """The comma comes last, since it may be the decimal mark."""
    head = lines[:HEAD_LINES]
    return next(
        (mark for mark in _SEPARATORS if any(at.text.count(mark) >= _MIN_COLUMNS for at in head)), " "
    )


def rows_of(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    for number, text in lines:
        try:
            cells = next(csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise BadInputError(f"Line {number} of the motion file can't be read: {error}.") from error
        yield Row(number, cells)


def number(cell: str) -> float | None:
    """NaN for a gap, and None for text."""
    cell = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return float(cell)
    except ValueError:
        return np.nan if cell.casefold() in _GAPS else None


def numbers(row: Row, columns: Sequence[int]) -> Floats:
    if len(row.cells) <= max(columns):
        raise BadInputError(
            f"Line {row.number} of the motion file has {len(row.cells)} values where {max(columns) + 1} are "
            "needed. The file may have been cut short."
        )
    cells = [row.cells[column] for column in columns]
    values = [number(cell) for cell in cells]
    if None in values:
        raise BadInputError(
            f"Line {row.number} of the motion file: “{cells[values.index(None)][:40]}” is not a number."
        )
    return np.array(values)


def check_width(row: Row, width: int) -> None:
    """Decimal commas between commas, for one, would put every value in the wrong column."""
    if any(cell.strip() for cell in row.cells[width:]):
        raise BadInputError(
            f"Line {row.number} of the motion file has more than the {width} values that it should."
        )


def words(cell: str) -> str:
    """A column's name in lower case, without a unit in brackets, spaces and punctuation."""
    return re.sub(r"[(\[].*?[)\]]|[\W_]", "", cell[:200]).casefold()
