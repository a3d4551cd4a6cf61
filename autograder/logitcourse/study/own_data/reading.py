"""A data file's cells, as text. What they mean is for the learner to say."""

import re
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from logitcourse.files.csv_files import SEPARATORS, Rows, below_header, rows_of, text_of
from polylogit import datasets

EXAMPLE = Path(datasets.__file__).with_name("economy.csv")
MOST_BYTES = 100_000_000
FIRST_LINES = 200  # enough to see the shape of the table, below any titles
NO_TITLE = {"", "Response", "Open-Ended Response"}  # SurveyMonkey's second heading of a plain question


def read_file(
    path: str | Path, separator: str | None = None, *, sheet: str | None = None, codes: bool = False
) -> pd.DataFrame:
    """Every cell of a file as text, so that a level called "None" or a code such as 01 stays as it is.

    Each row is labelled by its line in the file. Empty rows, and titles above the header, are passed over.

    Parameters
    ----------
    path : str or Path
        A CSV file in UTF-8, or a file of Excel (.xlsx), Stata (.dta) or SPSS (.sav), of at most 100 MB.
    separator : str, optional
        By default, whichever of comma, semicolon, tab and bar divides the lines most evenly.
    sheet : str, optional
        The name of the sheet, if an Excel file has several.
    codes : bool
        Whether to read Stata's or SPSS's numbers, in place of their value labels.

    Examples
    --------
    >>> from logitcourse.study.own_data import EXAMPLE, read_file
    >>> read_file(EXAMPLE).loc[2, "age"]
    '43'
    """
    path = Path(path).expanduser()
    kind = path.suffix.lower()
    if not path.is_file():
        nearby = sorted(each.name for each in path.parent.glob("[!.]*.*") if each.suffix != ".ipynb")
        raise ValueError(f"There is no file {path}. The files in {path.parent.resolve()} are {nearby[:30]}.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError("The file is larger than 100 MB. Save only the columns that you need.")
    if kind == ".zip":
        raise ValueError(f"Unpack {path.name}, and give the name of the file that is inside it.")
    if kind in (".dta", ".sav"):
        return _labelled(path, codes)
    if kind in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        return _table(_sheet(path, sheet), ",")
    text = text_of(path, MOST_BYTES)
    separator = separator or max(SEPARATORS, key=lambda each: _evenness(text, each))
    return _table(rows_of(text, separator, strict=True), separator)


def answers(table: pd.DataFrame) -> pd.DataFrame:
    """The table without the extra rows of headings that Qualtrics and SurveyMonkey write."""
    lines = table.attrs.get("headings", []) if table.index.name == "line" else []
    return table.drop(lines, errors="ignore")


def overview(table: pd.DataFrame) -> pd.DataFrame:
    """For each column of `read_file`'s table: how many cells are blank, and what the others hold.

    Examples
    --------
    >>> from logitcourse.study.own_data import EXAMPLE, overview, read_file
    >>> overview(read_file(EXAMPLE)).loc["gender", "commonest values"]
    'female (812), male (713)'
    """
    rows, titles = [], table.attrs.get("titles", {})
    for name, column in answers(table).items():
        counts = column[column != ""].value_counts()
        commonest = ", ".join(f"{value} ({count})" for value, count in counts.head(12).items())
        commonest += ", …" if len(counts) > 12 else ""
        rows.append([titles.get(name), (column == "").sum(), len(counts), commonest])
    summary = pd.DataFrame(rows, table.columns, ["title", "blank", "different values", "commonest values"])
    return summary.dropna(axis=1, how="all").fillna("")


def _labelled(path: Path, codes: bool) -> pd.DataFrame:
    """A file of Stata or SPSS, where a column has both a name and a title."""
    try:
        if path.suffix.lower() == ".dta":
            with pd.read_stata(path, convert_categoricals=not codes, iterator=True) as file:
                data, titles = file.read(), file.variable_labels()
        else:
            data = pd.read_spss(path, convert_categoricals=not codes)
            titles = data.attrs.get("column_names_to_labels", {})
    except ImportError:
        raise ValueError("To read SPSS files, first run `%pip install pyreadstat` in a new cell.") from None
    table = data.astype(str).where(data.notna(), "").astype(object)
    table.index = pd.RangeIndex(1, len(table) + 1, name="line")
    table.attrs = {"titles": {name: title for name, title in titles.items() if title}}
    return table


def _sheet(path: Path, sheet: str | None) -> Rows:
    try:
        book = pd.ExcelFile(path, engine="openpyxl")
    except (BadZipFile, KeyError, OSError):
        raise ValueError(f"Open {path.name} in your spreadsheet, and save it as .xlsx.") from None
    with book:
        names = book.sheet_names
        if sheet not in names and (sheet is not None or len(names) > 1):
            raise ValueError(f"Say which sheet holds the data, with sheet=. The file has {names}.")
        cells = pd.read_excel(book, sheet or 0, header=None, dtype=str, na_filter=False).fillna("").to_numpy()
    return {line: list(row) for line, row in enumerate(cells, start=1) if "".join(row).strip()}


def _table(rows: Rows, separator: str) -> pd.DataFrame:
    rows = {line: [" ".join(cell.split()) for cell in row] for line, row in rows.items()}
    top = dict(islice(rows.items(), FIRST_LINES))
    most_filled = max((sum(map(bool, row)) for row in top.values()), default=0)
    if len(rows) < 2 or most_filled < 2:
        raise ValueError(
            "The file needs a header and some rows, with at least two columns. If something other than a "
            "comma, semicolon, tab or bar divides them, give it as separator=."
        )
    # A title is a short line, or fills only a cell or two. The header names most of the columns.
    width = Counter(map(len, top.values())).most_common(1)[0][0]
    could_be = [line for line, row in top.items() if sum(map(bool, row)) > most_filled / 2]
    start = next((line for line in could_be if len(top[line]) >= width), could_be[0])
    start, header, headings = _export(top) or (start, rows[start], [])
    body = below_header(rows, start, separator, fewest_cells=min(width, len(header)))
    table = pd.DataFrame(list(body.values()), pd.Index(list(body), name="line"), header, dtype=object)
    titles = {name: title for line in headings[:1] for name, title in zip(header, body[line], strict=True)}
    titles = {name: title for name, title in titles.items() if title not in NO_TITLE}
    table.attrs = {"separator": separator, "headings": headings, "titles": titles}
    return table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]


def _export(top: Rows) -> tuple[int, list[str], list[int]] | None:
    """For a survey's export: the header's line, the columns' names, and the lines of its other headings."""
    lines = list(top)
    for k, (first, second) in enumerate(islice(pairwise(top.values()), 10)):
        pairs = list(zip(first, second, strict=False))
        if any(cell.startswith('{"ImportId"') for line in lines[k + 2 : k + 3] for cell in top[line]):
            return lines[k], first, lines[k + 1 : k + 3]  # Qualtrics: names, questions, and its own ids
        if ("StartDate", "Start Date") in pairs:  # its Excel files have no ids
            return lines[k], first, [lines[k + 1]]
        if any(re.fullmatch(r"(?i)respondent ?id", cell) and not below for cell, below in pairs):
            # SurveyMonkey writes a grid's question once, above the first of its parts.
            header, question = [], ""
            for cell, part in pairs:
                question = cell or question
                header.append(cell if part in NO_TITLE else f"{question} - {part}")
            return lines[k], header, [lines[k + 1]]
    return None


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many lines this separator cuts into the same number of cells, and that number."""
    widths = Counter(len(row) for row in rows_of(text, separator, FIRST_LINES).values() if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))
