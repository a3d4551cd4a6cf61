"""The CSV file in which marks travel, between the class folder and the marking page or a spreadsheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake.names import composed
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import Book, Found
from logitcourse.classroom.store.marks import Given, Log, id_of
from logitcourse.classroom.tables import as_typed, id_key, number, points_in, read_table

COLUMNS = ["student", "question", "mark", "out_of", "comment", "answer", "version"]
NEEDED = COLUMNS[:3]
# Whose row it was, which answer it showed, what its mark and comment were, and the ids of those marks.
VERSION = re.compile(r"(?:v(?P<whose>\w+)-(?P<basis>\w+)-(?P<shown>\w+)(?P<seen>[-\w]*))?", re.IGNORECASE)


@dataclass
class Typed:
    """A row of a marks file, as it was filled in."""

    source: str
    student: str
    question: str
    mark: str
    comment: str | None = None
    version: str = ""
    refused: str = ""  # the code of a flag, if it cannot count whatever it says

    def was(self, part: str) -> str:
        """A part of the version. A file that was made by hand has none."""
        match = VERSION.match(self.version)
        return ((match and match[part]) or "").lower()


def rows_to_mark(standing: Standing) -> list[dict[str, str]]:
    """Each written answer, and any other that waits for a person."""
    student, result, rows = standing.student, standing.result, []
    for name, answer in result.answers.items():
        grade = standing.marks[name]
        is_open = answer.score is None or grade.needs_marking or standing.doubts_about(name)
        if grade.flags or (grade.points and is_open):
            mark = "" if grade.needs_marking or grade.flags else number(grade.manual)
            version = [f"v{id_of(student)}", result.basis(name), _shown(mark, grade.comment), *grade.latest]
            cells = student, name, mark, number(grade.points), grade.comment, answer.work, "-".join(version)
            rows.append(dict(zip(COLUMNS, cells, strict=True)))
    return rows


def read_marks(path: Path, book: Book) -> list[Typed]:
    expected = "A marks file has the columns student, question and mark."
    table = read_table(path, lambda table: set(NEEDED) <= set(table.titles), expected, strict=True)
    titles = [title for title in (*NEEDED, "comment", "version") if title in table.titles]
    if len(columns := table.columns(titles)) > len(titles):
        raise ClassroomError(f"{path} has one of the titles {', '.join(titles)} twice. Rename one column.")
    rows = [Typed(path.name, **{table.titles[k]: as_typed(row[k]) for k in columns}) for row in table.body]
    names = {name.casefold(): name for name in book.points} | {name: name for name in book.points}
    for row in rows:
        row.question = names.get(row.question) or names.get(row.question.casefold(), row.question)
    if rows and not any(row.question in names for row in rows):
        raise ClassroomError(f"{path} is for another assignment: this one has no “{rows[0].question}”.")
    return rows


def take_marks(rows: list[Typed], book: Book) -> list[str]:
    """Keep what the rows give. Says what was done, and which rows could not be placed."""
    rows = [row for row in rows if _shown(row.mark, row.comment) not in (row.was("shown"), _shown("", ""))]
    if not rows:
        return []
    found, log, said = book.marks(), Log(), []
    # A spreadsheet drops leading zeros from a student's name, and may round a long number.
    by_version = {id_of(student): student for student in found}
    by_id = dict[str, str]()
    for student in found:
        by_id[id_key(student)] = "" if id_key(student) in by_id else student
    for row in rows:
        student = by_id.get(id_key(row.student)) or by_version.get(row.was("whose"), composed(row.student))
        if row.mark and student in found and row.question in book.points:
            log |= _given(row, student, found, book.folder)
        else:
            why = "names no graded work or no question" if row.mark else "has a comment but no mark"
            said.append(f"Not taken from {row.source}: “{row.student}”, “{row.question}” {why}.")
    new = book.give(log)
    return [f"Marks read from files: {new} new, {len(log) - new} that were here already.", *said]


def _given(row: Typed, student: str, found: Found, folder: ClassFolder) -> Log:
    result, grades = found[student]
    grade, basis, score = grades[row.question], result.basis(row.question), points_in(row.mark)
    is_readable = score is not None and score <= grade.points
    is_stale = row.was("basis") != basis if row.was("basis") else folder.was_resubmitted(student)
    refused = row.refused or ("unreadable-mark" if not is_readable else "stale-mark" if is_stale else "")
    given = Given(student, row.question, basis, source=row.source, refused=refused, text=row.mark)
    if not refused:
        given.score, given.extra, given.automatic = score, grade.extra, grade.automatic
        given.comment = grade.comment if row.comment is None else row.comment
        given.replaces = [key for key, each in grade.latest.items() if each.refused]
        given.replaces += row.was("seen").split("-")[1:]
    typed = row.was("basis"), row.was("seen"), _shown(row.mark, row.comment), is_readable
    return {id_of(student, row.question, typed): given}


def _shown(mark: str, comment: str | None) -> str:
    """A row that still says what it was given to say changes nothing."""
    return id_of(number(points_in(mark)) or mark, (comment or "").split())
