"""The whole class on one assignment, from the gradebook and the records. Nothing is graded here."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import replace
from typing import Any

from logitcourse.classroom.flags import flag
from logitcourse.classroom.people import rows_of_people
from logitcourse.classroom.platforms.platform import Score
from logitcourse.classroom.reports.extensions import add_extensions
from logitcourse.classroom.reports.lateness import add_lateness
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.identity import MOST_NAMED, Identity, identify
from logitcourse.classroom.store.folder import read_json
from logitcourse.classroom.store.gradebook import Book
from logitcourse.classroom.store.marks import Grade
from logitcourse.classroom.store.results import Result
from logitcourse.classroom.store.settings import Settings
from logitcourse.classroom.store.submissions import Receipt, filed
from logitcourse.classroom.tables import id_key

NOT_GRADED = Result("not graded", ""), dict[str, Grade]()
TO_RUN = (
    "Grading on Linux with Landlock runs the waiting notebooks safely. "
    "--unconfined runs them here, with your files and your network, so read them first."
)


class Standings:
    """The files of the students who were `just_read` are known to be as they were graded."""

    def __init__(self, book: Book, settings: Settings, just_read: Container[str] = ()) -> None:
        self.folder, self.book, self.settings = book.folder, book, settings
        self.max_score = sum(book.points.values())
        self.uploaded: dict[str, Any] = read_json(self.folder.uploaded)
        current = {
            student: (result, marks)
            for student, (result, marks) in book.marks().items()
            if result.marking == book.marking
            if student in just_read or result.files == filed(self.folder, student).digest()
        }
        self.works = [self._standing(each, *current.get(each, NOT_GRADED)) for each in self.folder.students()]
        self.graded = [each for each in self.works if each.marks]
        _excuse_other_ids(self.graded, settings.class_list)
        self.remarks = add_extensions(book, self.graded, settings.class_list)
        for standing in self.graded:
            _add_score(standing)
            add_lateness(standing, self.folder, settings)
        _flag_shared(self.works, "same-id", lambda each: {id_key(each.result.typed_id)} - {""})
        _flag_shared(self.works, "same-person", lambda each: rows_of_people(each.identity.people))
        self.absent = self._absent()
        self.rows = self.works + self.absent
        for standing in self.rows:
            self._add_cells(standing)
        not_run = {each.result.retry for each in self.graded if each.flags and each.result.answers}
        self.remarks += [f"{why} {TO_RUN}" for why in sorted(not_run) if why]

    def _standing(self, student: str, result: Result, marks: dict[str, Grade]) -> Standing:
        receipt, decision = Receipt.read(self.folder, student), self.settings.decision(student, result.files)
        sender = receipt.sender(student)
        identity = identify(sender, result.typed_id, self.settings.class_list, decision["as"])
        names = "; ".join(person.name for person in identity.people if person.name)
        standing = Standing(student, identity, result, marks, receipt, accepted=[*decision["accepted"]])
        standing.name = names or (sender.name if sender.platform else "")
        standing.raised = [*identity.flags] if marks else [flag("not-graded")]
        if result.answers and not (result.typed_id or decision["as"]):
            standing.raised.append(flag("no-id", numbers=result.numbers_id))
        standing.raised += [flag("older-work")] if receipt.is_older else []
        standing.notes += [receipt.note] if receipt.note else []
        return standing

    def _absent(self) -> list[Standing]:
        """Everyone on the roster who has no work, with any work that may be theirs after all."""
        present = rows_of_people(person for standing in self.works for person in standing.identity.people)
        mentions, taken, missing = defaultdict(list), {standing.student for standing in self.works}, []
        for standing in self.works:
            for row in rows_of_people(standing.identity.others) if standing.flags else ():
                mentions[row].append(standing.student)
        for person in self.settings.class_list.people:
            if person.on_roster is not None and ("roster", person.on_roster) not in present:
                works = ", ".join(mentions["roster", person.on_roster][:MOST_NAMED])
                student = str(person) if person.own_id in taken else person.own_id
                standing = Standing(student, Identity([person]), name=person.name)
                standing.raised = [flag("perhaps-absent", rows=works) if works else flag("absent")]
                standing.accepted = self.settings.decision(student, "")["accepted"]
                standing.earned = None if standing.flags else 0
                missing.append(standing)
        return missing

    def _add_cells(self, standing: Standing) -> None:
        """Only a finished score goes in the upload: a student would take any other for their grade."""
        sheet = self.settings.sheet
        if sheet is None or sheet.refusal or (standing.score is None and not standing.marks):
            return
        histories = self.uploaded.setdefault(sheet.table.header[sheet.column], {})
        for person in standing.on_sheet:
            history = histories.setdefault(person.platform_ids[sheet.name], [sheet.grade_of(person)])
            if standing.score is not None and not standing.to_mark:
                score = Score(standing.score, self.max_score, standing.receipt.late, standing.penalty)
                standing.cells.append(cell := sheet.cell(person, score, history))
                standing.raised += cell.flags
                standing.notes += cell.notes
        standing.notes += [] if standing.on_sheet else ["The score is not in the upload."]


def _add_score(standing: Standing) -> None:
    result, marks = standing.result, standing.marks
    standing.raised[:0] = [*result.doubts, *(each for mark in marks.values() for each in mark.flags)]
    by_hand = [name for name, mark in marks.items() if mark.manual is not None]  # which settles its doubts
    standing.accepted += [each.key for name in by_hand for each in standing.doubts_about(name)]
    standing.notes += [*result.repairs, *(each for mark in marks.values() for each in mark.notes)]
    if result.is_blank and not any(mark.latest for mark in marks.values()):
        standing.raised.append(flag("blank"))

    # An answer that could not be had is no 0, until a person marks it or accepts that.
    written = {name for name, answer in result.answers.items() if answer.status == "written"}
    unscored = {name for name, mark in marks.items() if mark.score is None and mark.points}
    if missing := unscored - written:
        standing.raised[:0] = result.gaps
        if any(each in standing.flags for each in result.gaps):
            standing.notes += [result.retry] if result.retry and result.answers else []
            return
        marks |= {name: replace(marks[name], automatic=0, needs_marking=False) for name in missing}
    standing.earned = sum(mark.score or 0 for mark in marks.values())


def _excuse_other_ids(standings: list[Standing], class_list: ClassList) -> None:
    """A sheet may list only email addresses, when the class was told to type their numbers."""
    if not class_list.has_roster and not any(class_list.with_id(each.result.typed_id) for each in standings):
        for standing in standings:
            if not any(person.numbers for person in standing.identity.people):
                standing.raised = [each for each in standing.raised if each.code != "wrong-id"]


def _flag_shared(works: list[Standing], code: str, keys: Callable[[Standing], Iterable[Hashable]]) -> None:
    """Flag the submissions that have one of their `keys` in common with another."""
    claims = defaultdict(list)
    for standing in works:
        for key in keys(standing):
            claims[key].append(standing.student)
    for standing in works:
        rivals = {other for key in keys(standing) for other in claims[key][: MOST_NAMED + 1]}
        if others := ", ".join(sorted(rivals - {standing.student})[:MOST_NAMED]):
            standing.raised.append(flag(code, typed=standing.result.typed_id, rows=others))
