"""Write what people read: the grades, the platform's sheet, the feedback, the report and the marking page."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

from logitcourse.classroom.reports.edits import is_edited, rewrite, typed_in_grades
from logitcourse.classroom.reports.marks_file import COLUMNS as MARK_COLUMNS
from logitcourse.classroom.reports.marks_file import read_marks, rows_to_mark, take_marks
from logitcourse.classroom.reports.pages import (
    feedback_page,
    marking_page,
    report_page,
    summary,
    write_pieces,
)
from logitcourse.classroom.reports.questions import questions_of
from logitcourse.classroom.reports.returning import write_page, write_zip
from logitcourse.classroom.reports.standings import Standings
from logitcourse.classroom.reports.totals import write_totals
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.classroom.store.gradebook import Book, open_book
from logitcourse.classroom.store.handouts import unreleased_changes
from logitcourse.classroom.store.settings import REMEMBERED, Choices, Settings
from logitcourse.classroom.tables import number, spreadsheet

COLUMNS = ["student", "score", "max_score", "status", "note", "name", "student_id", "late", "penalty"]


@contextmanager
def publisher(folder: ClassFolder, choices: Choices = REMEMBERED) -> Iterator["Publisher"]:
    with folder.locked(), open_book(folder) as book:
        yield Publisher(book, choices)


class Publisher:
    """It reads all that it was given when it is made, so that a bad file stops a command at its start."""

    def __init__(self, book: Book, choices: Choices) -> None:
        folder = self.folder = book.folder
        self.book, self.settings, self._typed = book, Settings(folder, choices), []
        for path in [*choices.marks, *filter(is_edited, [folder.marks_file])]:
            if path.suffix == ".db":
                book.take_marks_of(path)
            else:
                self._typed += read_marks(path, book)
        self._typed += typed_in_grades(folder.grades, list(book.points))

    def standings(self, just_read: Container[str] = ()) -> Standings:
        return Standings(self.book, self.settings, just_read)

    def publish(self, say: Callable[[str], None], just_read: Container[str] = ()) -> Standings:
        folder, remarks = self.folder, take_marks(self._typed, self.book)
        standings, questions = self.standings(just_read), questions_of(folder)
        _share_names(standings)
        self.book.set_lateness({each.student: (each.handed_in, each.penalty) for each in standings.graded})
        for each in standings.graded:
            each.receipt.save(folder, each.student)
            write_page(folder, each.student, feedback_page(folder, each, questions))

        to_mark = [list(row.values()) for each in standings.graded for row in rows_to_mark(each)]
        remarks += rewrite(folder.grades, _grades(standings))
        remarks += rewrite(folder.marks_file, spreadsheet([MARK_COLUMNS, *to_mark]))
        remarks += rewrite(folder.filled_sheet, _upload(standings))
        returned = write_zip(standings)
        remarks += [*write_totals(standings), *self.settings.remarks, *standings.remarks]
        remarks += unreleased_changes(folder)
        remarks += [f"Left out {reason}" for reason in read_json(folder.skipped).get("skipped", [])]
        write_pieces(folder.marking_page, marking_page(standings, questions))
        write_pieces(folder.report, report_page(standings, questions, remarks))
        for line in summary(standings, remarks, returned).splitlines():
            say(line)
        return standings


def _share_names(standings: Standings) -> None:
    """Formgrader gets each name that it lacks. One that a person entered there comes before any other."""
    shown, ours = standings.book.names(), read_json(standings.folder.names_given)
    for each in standings.graded:
        if (entered := shown.get(each.student, "")) not in ("", ours.get(each.student)):
            each.name = entered
        elif name := re.sub("[<>]", "", each.name):
            last, comma, first = name.partition(", ")
            first, last = (first, last) if comma else name.rpartition(" ")[::2]
            ours[each.student] = f"{first} {last}".strip()
            if ours[each.student] != entered:
                standings.book.set_name(each.student, first, last)
    write_json(standings.folder.names_given, ours)


def _upload(standings: Standings) -> str | None:
    sheet = standings.settings.sheet
    if sheet is None or sheet.refusal:
        return None
    for cell in (cell for each in standings.rows if not each.flags for cell in each.cells if cell.is_open):
        sheet.enter(cell)
    write_json(standings.folder.uploaded, standings.uploaded)
    return sheet.text()


def _grades(standings: Standings) -> str:
    questions = standings.book.points
    rows = [COLUMNS + [f"q{k}_{question}" for k, question in enumerate(questions, start=1)]]
    for each in standings.rows:
        row = [each.student, number(each.score), number(standings.max_score), each.status, each.note]
        row += [each.name, each.result.typed_id, "yes" if each.late else "no", number(each.penalty)]
        rows.append(row + [number(each.marks[name].score if each.marks else None) for name in questions])
    return spreadsheet(rows)
