"""The score table as CSV that Excel opens cleanly."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator

from kinescore.reports.columns import SCORE_COLUMNS
from kinescore.reports.rows import score_rows
from kinescore.studies.models import Study

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def scores_csv(study: Study) -> Iterator[bytes]:
    # Without the byte order mark, Excel garbles accents.
    yield codecs.BOM_UTF8 + _lines([[column.name for column in SCORE_COLUMNS]])
    for rows in score_rows(study):
        yield _lines([cell(column.read(row)) for column in SCORE_COLUMNS] for row in rows)


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
        # Normalising catches the full-width signs, which a spreadsheet may run too.
        case str() if unicodedata.normalize("NFKC", value).startswith(FORMULA_STARTS):
            return f"'{value}"
        case _:
            return str(value)


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
