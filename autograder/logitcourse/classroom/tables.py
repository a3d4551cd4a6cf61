"""CSV files as people save them, and as spreadsheets can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.files.csv_files import BOM, SEPARATORS, below_header, rows_of, text_of
from logitcourse.randomising.draw import normal_id

MAX_TABLE_BYTES = 20_000_000
HEADER_WITHIN = 30  # lines of titles and notes may stand above the header
POINTS = re.compile(r"\s*(\d+([.,]\d*)?|[.,]\d+)([eE][+-]0\d)?\s*")  # a column may be formatted as 1.5E+00
ACCENTS = re.compile("[\u0300-\u036f]")  # other marks, such as Devanagari's, are vowels


@dataclass
class Table:
    """A file's cells, kept as they were so that they can be written back."""

    path: Path
    header: list[str]
    body: list[list[str]]
    delimiter: str
    has_bom: bool

    @cached_property
    def titles(self) -> list[str]:
        return [squash(title) for title in self.header]

    def columns(self, names: Iterable[str]) -> list[int]:
        return [i for name in names for i, title in enumerate(self.titles) if title == name]

    def cells(self, row: list[str], names: Iterable[str]) -> list[str]:
        """What the row holds under these titles, in their order."""
        return [cell for column in self.columns(names) if (cell := row[column].strip())]

    def text(self, columns: Sequence[int] = ()) -> str:
        """Of these columns, or of all."""
        rows = ([row[column] for column in columns] or row for row in [self.header, *self.body])
        return (BOM if self.has_bom else "") + _csv(rows, self.delimiter)


def words(text: str) -> list[str]:
    """Each run of letters or of digits, in lower case and without accents."""
    if text.isascii():  # as most is, and a term's totals read every sheet
        return re.findall(r"\d+|[a-z]+", text.lower())
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    spaced = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in plain)
    return re.findall(r"\d+|[^\d ]+", spaced)


def squash(text: str) -> str:
    """Only the letters and digits."""
    return "".join(words(text))


def id_key(text: str) -> str:
    """The one way to compare ids: as the draw does, and as they survive a spreadsheet.

    A spreadsheet drops leading zeros, and may add an apostrophe or .0.
    """
    text = normal_id(text)
    number = re.fullmatch(r"""(?:'|=")?(\d+)(?:[.,]0+|")?""", text)
    return number[1].lstrip("0") or "0" if number else text


def read_table(path: Path, is_header: Callable[[Table], bool], expected: str, strict: bool = False) -> Table:
    """Read a CSV, from the row that makes a table for which `is_header` holds.

    With `strict`, a quote that is never closed is refused. It would swallow the rows below it.
    """
    try:
        text, readings = text_of(path, MAX_TABLE_BYTES), []
        for separator in SEPARATORS:
            rows = {line: row for line, row in rows_of(text, separator).items() if any(map(squash, row))}
            lines = list(rows.values())
            for at, start in enumerate(list(rows)[:HEADER_WITHIN]):
                table = Table(path, rows[start], lines[at + 1 :], separator, text.startswith(BOM))
                readings += [(table, rows, start)] if is_header(table) else []
        if not readings:
            raise ValueError(f"No header row can be recognised. {expected}")
        # A title can pass for a header, but the real one names more columns.
        table, rows, start = max(readings, key=lambda reading: sum(map(bool, reading[0].header)))
        rows_of(text, table.delimiter, strict=strict)
        table.body = list(below_header(rows, start, table.delimiter).values())
    except ValueError as error:
        raise ClassroomError(f"{path}: {error}") from error
    return table


def points_in(cell: str) -> float | None:
    """The score in a cell, with a decimal point or comma, or None if it holds anything else."""
    cell = unicodedata.normalize("NFKC", cell)
    return float(cell.replace(",", ".")) if POINTS.fullmatch(cell) else None


def number(value: float | None) -> str:
    """A score as people write it: 7, 7.5, or nothing."""
    return "" if value is None else f"{round(value, 2):g}"


def spreadsheet(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text can be taken for a formula. Without the mark, Excel garbles names."""

    def inert(cell: object) -> object:
        # Also after a semicolon or tab, where some spreadsheets start a new cell.
        return re.sub(r"(^|[;\t\r\n])(?=[ \"]*[=+@-])", r"\1'", cell) if isinstance(cell, str) else cell

    return BOM + _csv(([inert(cell) for cell in row] for row in rows), ",")


def as_typed(cell: str) -> str:
    """A cell without the apostrophes that `spreadsheet` puts in."""
    return re.sub(r"(^|[;\t\r\n])'(?=[ \"]*[=+@-])", r"\1", cell).replace("\r\n", "\n").strip()


def _csv(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
