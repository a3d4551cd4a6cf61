"""One assignment's scores and marks in nbgrader's gradebook, which formgrader shares.

nbgrader's `Gradebook` takes several queries and a write to the disk for each score. So this uses its
records directly, many students at a time.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import JSON, NullPool, String, create_engine, inspect, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, joinedload, mapped_column

from logitcourse.cells import question_of
from logitcourse.classroom import ClassroomError
from logitcourse.classroom.roster.tables import number
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.results import Result

CUT = "cut to the maximum"  # among the earlier marks: the mark as it was given, and as it was cut

# Results are saved when there are this many, or when the oldest has waited this long.
BATCH = 50
BATCH_SECONDS = 2


class Base(DeclarativeBase):
    pass


class Stored(Base):
    """A table of our own beside nbgrader's, so that a result and its scores change in one transaction."""

    __tablename__ = "logitcourse_result"
    submission_id: Mapped[str] = mapped_column(String(32), primary_key=True)
    result: Mapped[dict[str, Any]] = mapped_column(JSON)
    earlier_marks: Mapped[dict[str, Any]] = mapped_column(JSON)  # by question, then by the answer marked


@dataclass(frozen=True, slots=True)
class Grade:
    """A question's score as it stands, with anything that a person gave in formgrader."""

    points: float
    score: float | None
    needs_marking: bool
    comment: str
    by_hand: bool = False  # whether a person gave a score or a comment
    cut_from: float | None = None  # what a person gave, before the question's points fell below that
    extra: float = 0  # the extra credit that is in the score


@contextmanager
def gradebook_errors(folder: ClassFolder) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, api.InvalidEntry) as error:
        cause = str(getattr(error, "orig", error))
        advice = "Close the program that is writing to it" if "locked" in cause else "Put that right"
        raise ClassroomError(
            f"The gradebook in {folder.root} cannot be used: {cause}. "
            f"Nothing is lost. {advice}, then run the same command again."
        ) from error


@contextmanager
def open_book(folder: ClassFolder) -> Iterator["Book"]:
    engine = create_engine(folder.course.db_url, poolclass=NullPool)
    with gradebook_errors(folder), engine.connect() as file, Session(file, expire_on_commit=False) as db:
        book = Book(db, folder.name)
        try:
            yield book
        finally:
            db.rollback()
            book.save()  # even after an interruption, so that the next run goes on from here


class Book:
    def __init__(self, db: Session, name: str) -> None:
        self._db = db
        found = (
            select(api.Notebook)
            .join(api.Assignment)
            .where(api.Notebook.name == name, api.Assignment.name == name)
        )
        notebook = db.scalar(found) if inspect(db.connection()).has_table("notebook") else None
        if notebook is None:
            raise ClassroomError(f"The gradebook has no {name}. Release it again.")
        Base.metadata.create_all(db.connection())
        db.commit()
        self._notebook = notebook
        self.due: datetime | None = notebook.assignment.duedate

        # A computed answer's points are on its test cell; a written one's are on its own cell.
        self._grade_cells = {question_of(cell.name): cell for cell in notebook.grade_cells}
        self._answer_cells = {cell.name: cell for cell in notebook.solution_cells}
        self.points: dict[str, float] = {name: cell.max_score for name, cell in self._grade_cells.items()}

        handed_in = select(api.SubmittedNotebook).filter_by(notebook_id=notebook.id)
        works = db.scalars(handed_in.options(joinedload(api.SubmittedNotebook.assignment)))
        self._works = {work.assignment.student_id: work for work in works}
        self._waiting: dict[str, Result] = {}
        self._saved_at = time.monotonic()

    def set_points(self, points: Mapping[str, float]) -> list[str]:
        """Follow the key, and its order of questions. Says what has changed."""
        news = []
        for question, new in points.items():
            if new != (old := self.points[question]):
                self._grade_cells[question].max_score = new
                news.append(
                    f"{question} is now out of {number(new)}, not {number(old)}. "
                    "Marks given by hand are not rescaled."
                )
        self._db.commit()
        self.points = {question: float(each) for question, each in points.items()}
        return news

    def names(self) -> dict[str, str]:
        """Those entered in formgrader's Manage Students."""
        rows = self._db.execute(select(api.Student.id, api.Student.first_name, api.Student.last_name))
        return {student: " ".join(filter(None, name)).strip() for student, *name in rows}

    def extension(self, student: str) -> timedelta | None:
        """One given through nbgrader's own API."""
        return self._works[student].assignment.extension

    def result(self, student: str) -> Result | None:
        stored = self._stored(student)
        return Result.from_json(stored.result) if stored else None

    def without_a_version(self) -> list[str]:
        """Whose results do not say which version of the package found them."""
        found = select(Stored.submission_id).where(Stored.result["version"].as_string().is_(None))
        ids = set(self._db.scalars(found))
        return [student for student, work in self._works.items() if work.assignment_id in ids]

    def comment(self, student: str, question: str, text: str) -> None:
        """Unless a person has commented."""
        _, comment = dict(self._entries([student]))[student][question]
        comment.manual_comment = comment.manual_comment or text

    def record(self, student: str, result: Result) -> None:
        self._waiting[student] = result
        if len(self._waiting) >= BATCH or time.monotonic() - self._saved_at > BATCH_SECONDS:
            self.save()

    def save(self) -> None:
        """Write the results that are waiting, with their scores, all or none."""
        waiting, self._waiting = self._waiting, {}
        self._saved_at = time.monotonic()
        if not waiting:
            return
        self._add_works([student for student in waiting if student not in self._works])
        with self._db.no_autoflush:  # or each student would be written apart
            for student, entries in self._entries(list(waiting)):
                stored = self._stored(student)
                before = Result.from_json(stored.result) if stored else None
                stored = stored or Stored(submission_id=self._works[student].assignment_id, earlier_marks={})
                aside = {question: dict(stored.earlier_marks.get(question, {})) for question in entries}
                for question, (grade, comment) in entries.items():
                    points = self.points[question]
                    _rescore(grade, comment, aside[question], question, points, before, waiting[student])
                    self._db.add_all([grade, comment])
                stored.result, stored.earlier_marks = asdict(waiting[student]), aside
                self._db.add(stored)
        self._db.commit()

    def marks(self, students: list[str]) -> Iterator[tuple[str, Result, dict[str, Grade]]]:
        """Each of the students who has a result, with it and with their marks by question."""
        self.save()
        students = [student for student in students if student in self._works]
        for start in range(0, len(students), BATCH):
            for student, entries in self._entries(students[start : start + BATCH]):
                if stored := self._stored(student):
                    marks = {
                        question: _grade(points, *entries[question], stored.earlier_marks.get(question, {}))
                        for question, points in self.points.items()
                    }
                    yield student, Result.from_json(stored.result), marks

    def record_lateness(self, lateness: Mapping[str, tuple[datetime | None, float]]) -> None:
        """Each student's time and penalty, so that `nbgrader export` agrees with our files."""
        for student, (handed_in, penalty) in lateness.items():
            work = self._works[student]
            work.assignment.timestamp, work.late_submission_penalty = handed_in, penalty or None
        self._db.commit()

    def _add_works(self, students: list[str]) -> None:
        enrolled = set(self._db.scalars(select(api.Student.id).where(api.Student.id.in_(students))))
        self._db.add_all(api.Student(id=student) for student in students if student not in enrolled)
        for student in students:
            whole = api.SubmittedAssignment(assignment_id=self._notebook.assignment_id, student_id=student)
            self._works[student] = api.SubmittedNotebook(assignment=whole, notebook_id=self._notebook.id)
            self._db.add(self._works[student])
        self._db.flush()  # which gives them their ids

    def _stored(self, student: str) -> Stored | None:
        work = self._works.get(student)
        return self._db.get(Stored, work.assignment_id) if work else None

    def _entries(self, students: list[str]) -> Iterator[tuple[str, dict[str, tuple[api.Grade, api.Comment]]]]:
        """Each student's grade and comment for each question. Those that are missing are made."""
        works = [self._works[student].id for student in students]
        found: dict[tuple[str, str], Any] = {}
        kinds = [(api.Grade, self._grade_cells), (api.Comment, self._answer_cells)]
        for kind, cells in kinds:
            # Naming the cells lets the database use its index, and not read the whole class's rows.
            ours = select(kind).where(kind.cell_id.in_(cell.id for cell in cells.values()))
            rows = self._db.scalars(ours.where(kind.notebook_id.in_(works)))
            found |= {(row.notebook_id, row.cell_id): row for row in rows}

        def entry(kind: type, cells: dict[str, api.BaseCell], work: str, question: str) -> Any:
            cell = cells[question].id
            return found.get((work, cell)) or kind(id=api.new_uuid(), notebook_id=work, cell_id=cell)

        for student, work in zip(students, works, strict=True):
            yield student, {name: tuple(entry(*kind, work, name) for kind in kinds) for name in self.points}


def _rescore(
    grade: api.Grade,
    comment: api.Comment,
    aside: dict[str, Any],
    question: str,
    points: float,
    before: Result | None,
    result: Result,
) -> None:
    """Enter a new score. A mark that no longer holds is set `aside`, in case it comes to hold again."""
    answer = result.answers.get(question)
    grade.auto_score = answer.score if answer else None
    given, cut_to = aside.pop(CUT, (None, None))
    if given is None or grade.manual_score != cut_to:  # unless a person has marked it since
        given, cut_to = grade.manual_score, None
    # It waits for a person if it did before, but no longer on account of a mark that now fits.
    again = bool(before and grade.needs_manual_grade) and (cut_to is None or given > points)

    if before and before.basis(question) != result.basis(question):
        aside[before.basis(question)] = [given, grade.extra_credit, comment.manual_comment]
        mark = aside.pop(result.basis(question), [None, None, None])
        given, grade.extra_credit, comment.manual_comment = mark
        was_marked = any(score is not None or extra for score, extra, _ in aside.values())
        again, cut_to = was_marked and given is None and not grade.extra_credit, None

    grade.manual_score = given
    if given is not None and given > points:
        grade.manual_score, aside[CUT] = points, [given, points]
        again = again or cut_to != points
    is_unmarked = grade.auto_score is None and given is None
    grade.needs_manual_grade = points > 0 and (again or is_unmarked)  # a dropped question waits for nobody


def _grade(points: float, grade: api.Grade, comment: api.Comment, aside: dict[str, Any]) -> Grade:
    manual, extra = grade.manual_score, grade.extra_credit or 0
    score = grade.auto_score if manual is None else manual
    given, cut_to = aside.get(CUT, (None, None))
    return Grade(
        points,
        None if score is None else score + extra,
        grade.needs_manual_grade,
        comment.manual_comment or "",
        manual is not None or bool(comment.manual_comment),
        given if manual == cut_to else None,
        0 if score is None else extra,
    )
