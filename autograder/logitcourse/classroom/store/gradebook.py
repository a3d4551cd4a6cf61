"""One assignment's scores and marks in nbgrader's gradebook, which formgrader shares.

nbgrader's own API takes several queries and a write to the disk for each score. So this reads and writes
its tables directly, many students at a time.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    MetaData,
    NullPool,
    String,
    Table,
    bindparam,
    create_engine,
    select,
)
from sqlalchemy.exc import DBAPIError

from logitcourse.cells import question_of
from logitcourse.classroom import ClassroomError
from logitcourse.classroom.roster.tables import number
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.results import Result

TABLES = api.Base.metadata.tables
ASSIGNMENTS, NOTEBOOKS, STUDENTS = TABLES["assignment"], TABLES["notebook"], TABLES["student"]
CELLS, GRADE_CELLS = TABLES["base_cell"], TABLES["grade_cells"]
SUBMISSIONS, SUBMITTED_NOTEBOOKS = TABLES["submitted_assignment"], TABLES["submitted_notebook"]
GRADES, COMMENTS = TABLES["grade"], TABLES["comment"]

# A table of our own beside nbgrader's, so that a result and its scores change in one transaction.
RESULTS = Table(
    "logitcourse_result",
    MetaData(),
    Column("submission_id", String(32), primary_key=True),
    Column("result", JSON),
    Column("earlier_marks", JSON),  # by question, then by the answer that each was given to
)
STORED = select(RESULTS).where(RESULTS.c.submission_id == bindparam("id"))
CUT = "cut to the maximum"  # among the earlier marks: the mark as it was given, and as it was cut

# Results are saved when there are this many, or when the oldest has waited this long.
BATCH = 50
BATCH_SECONDS = 2

Rows = dict[Table, list[dict[str, Any]]]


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


@dataclass
class Submission:
    id: str
    notebook_id: str
    extension: timedelta | None = None
    timestamp: datetime | None = None
    penalty: float | None = None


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
    with gradebook_errors(folder), create_engine(folder.course.db_url, poolclass=NullPool).connect() as db:
        book = Book(db, folder.name)
        try:
            yield book
        finally:
            db.rollback()
            book.save()  # even after an interruption, so that the next run goes on from here


class Book:
    def __init__(self, db: Connection, name: str) -> None:
        self._db = db
        found = select(NOTEBOOKS.c.id, NOTEBOOKS.c.assignment_id, ASSIGNMENTS.c.duedate).join(ASSIGNMENTS)
        found = found.where(NOTEBOOKS.c.name == name, ASSIGNMENTS.c.name == name)
        notebook = db.execute(found).first() if db.dialect.has_table(db, NOTEBOOKS.name) else None
        if notebook is None:
            raise ClassroomError(f"The gradebook has no {name}. Release it again.")
        RESULTS.create(db, checkfirst=True)
        db.commit()
        self._notebook_id, self._assignment_id = notebook.id, notebook.assignment_id
        self.due: datetime | None = notebook.duedate

        # A computed answer's points are on its test cell; a written one's are on its own cell.
        cells = select(CELLS, GRADE_CELLS.c.max_score).outerjoin(GRADE_CELLS)
        rows = db.execute(cells.where(CELLS.c.notebook_id == notebook.id)).all()
        graded = {question_of(cell.name): cell for cell in rows if cell.type == "GradeCell"}
        self.points: dict[str, float] = {question: cell.max_score for question, cell in graded.items()}
        self._grade_cells = {question: cell.id for question, cell in graded.items()}
        self._answer_cells = {cell.name: cell.id for cell in rows if cell.type == "SolutionCell"}

        ours, theirs = SUBMISSIONS.c, SUBMITTED_NOTEBOOKS.c
        columns = [ours.student_id, ours.id, theirs.id, ours.extension, ours.timestamp]
        handed_in = select(*columns, theirs.late_submission_penalty).join(SUBMITTED_NOTEBOOKS)
        rows = db.execute(handed_in.where(theirs.notebook_id == notebook.id)).all()
        self._submissions = {student: Submission(*rest) for student, *rest in rows}
        self._waiting: dict[str, Result] = {}
        self._saved_at = time.monotonic()

    def set_points(self, points: Mapping[str, float]) -> list[str]:
        """Follow the key, and its order of questions. Says what has changed."""
        changed = {question: new for question, new in points.items() if new != self.points[question]}
        news = [
            f"{question} is now out of {number(new)}, not {number(self.points[question])}. "
            "Marks given by hand are not rescaled."
            for question, new in changed.items()
        ]
        rows = [{"id": self._grade_cells[question], "max_score": new} for question, new in changed.items()]
        self._write({}, {GRADE_CELLS: rows})
        self.points = {question: float(each) for question, each in points.items()}
        return news

    def names(self) -> dict[str, str]:
        """Those entered in formgrader's Manage Students."""
        rows = self._db.execute(select(STUDENTS.c.id, STUDENTS.c.first_name, STUDENTS.c.last_name))
        return {student: " ".join(filter(None, name)).strip() for student, *name in rows}

    def extension(self, student: str) -> timedelta | None:
        """One given through nbgrader's own API."""
        return self._submissions[student].extension

    def result(self, student: str) -> Result | None:
        stored = self._stored(student)
        return Result.from_json(stored.result) if stored else None

    def without_a_version(self) -> list[str]:
        """Whose results do not say which version of the package found them."""
        found = select(RESULTS.c.submission_id).where(RESULTS.c.result["version"].as_string().is_(None))
        ids = set(self._db.scalars(found))
        return [student for student, submission in self._submissions.items() if submission.id in ids]

    def comment(self, student: str, question: str, text: str) -> None:
        """Unless a person has commented."""
        _, comments = self._rows([student])
        row = comments[self._submissions[student].notebook_id, self._answer_cells[question]]
        self._write({}, {COMMENTS: [row | {"manual_comment": row["manual_comment"] or text}]})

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
        added: Rows = defaultdict(list)
        changed: Rows = defaultdict(list)
        grades, comments = self._rows([student for student in waiting if student in self._submissions])
        enrolled = set(self._db.scalars(select(STUDENTS.c.id).where(STUDENTS.c.id.in_(waiting))))
        added[STUDENTS] = [{"id": student} for student in waiting if student not in enrolled]
        new = {}
        for student, result in waiting.items():
            if (submission := self._submissions.get(student)) is None:
                submission = new[student] = self._add_submission(student, added)
            stored = self._stored(student)
            before = Result.from_json(stored.result) if stored else None
            earlier_marks = stored.earlier_marks if stored else {}
            for question in self.points:
                grade = self._row(GRADES, grades, submission, self._grade_cells[question])
                comment = self._row(COMMENTS, comments, submission, self._answer_cells[question])
                aside = earlier_marks.get(question, {})
                _rescore(grade, comment, aside, question, self.points[question], before, result)
                earlier_marks |= {question: aside} if aside else {}
                (added if student in new else changed)[GRADES].append(grade)
                (added if student in new else changed)[COMMENTS].append(comment)
            row = {"submission_id": submission.id, "result": asdict(result), "earlier_marks": earlier_marks}
            (changed if stored else added)[RESULTS].append(row)
        self._write(added, changed)
        self._submissions |= new

    def marks(self, students: list[str]) -> Iterator[tuple[str, Result, dict[str, Grade]]]:
        """Each of the students who has a result, with it and with their marks by question."""
        self.save()
        students = [student for student in students if student in self._submissions]
        for start in range(0, len(students), BATCH):
            grades, comments = self._rows(students[start : start + BATCH])
            for student in students[start : start + BATCH]:
                if stored := self._stored(student):
                    notebook = self._submissions[student].notebook_id
                    marks = {
                        question: _grade(
                            points,
                            grades[notebook, self._grade_cells[question]],
                            comments[notebook, self._answer_cells[question]],
                            stored.earlier_marks.get(question, {}),
                        )
                        for question, points in self.points.items()
                    }
                    yield student, Result.from_json(stored.result), marks

    def record_lateness(self, lateness: Mapping[str, tuple[datetime | None, float]]) -> None:
        """Each student's time and penalty, so that formgrader and `nbgrader export` agree with our files."""
        changed: Rows = defaultdict(list)
        for student, (handed_in, penalty) in lateness.items():
            submission = self._submissions[student]
            if (submission.timestamp, submission.penalty or 0) != (handed_in, penalty):
                changed[SUBMISSIONS].append({"id": submission.id, "timestamp": handed_in})
                row = {"id": submission.notebook_id, "late_submission_penalty": penalty or None}
                changed[SUBMITTED_NOTEBOOKS].append(row)
        self._write({}, changed)

    def _add_submission(self, student: str, added: Rows) -> Submission:
        new = Submission(api.new_uuid(), api.new_uuid())
        added[SUBMISSIONS].append({"id": new.id, "assignment_id": self._assignment_id, "student_id": student})
        row = {"id": new.notebook_id, "assignment_id": new.id, "notebook_id": self._notebook_id}
        added[SUBMITTED_NOTEBOOKS].append(row)
        return new

    def _stored(self, student: str) -> Any:
        submission = self._submissions.get(student)
        return submission and self._db.execute(STORED, {"id": submission.id}).first()

    def _rows(self, students: list[str]) -> list[dict[tuple[str, str], dict[str, Any]]]:
        """The students' grades and their comments, each by notebook and cell."""
        notebooks = [self._submissions[student].notebook_id for student in students]
        found = []
        for table, cells in [(GRADES, self._grade_cells), (COMMENTS, self._answer_cells)]:
            # Naming the cells lets the database use its index, and not read the whole class's rows.
            ours = select(table).where(
                table.c.cell_id.in_(cells.values()), table.c.notebook_id.in_(notebooks)
            )
            found.append({(row.notebook_id, row.cell_id): row._asdict() for row in self._db.execute(ours)})
        return found

    def _row(
        self, table: Table, rows: dict[tuple[str, str], dict[str, Any]], submission: Submission, cell: str
    ) -> dict[str, Any]:
        if row := rows.get((submission.notebook_id, cell)):
            return row
        keys = {"id": api.new_uuid(), "notebook_id": submission.notebook_id, "cell_id": cell}
        return dict.fromkeys(table.c.keys()) | keys

    def _write(self, added: Rows, changed: Rows) -> None:
        # In this order, a row is there before any that refers to it.
        for table in (STUDENTS, SUBMISSIONS, SUBMITTED_NOTEBOOKS, GRADE_CELLS, GRADES, COMMENTS, RESULTS):
            if rows := added.get(table):
                self._db.execute(table.insert(), rows)
            if rows := changed.get(table):
                (key,) = table.primary_key
                update = table.update().where(key == bindparam("which"))
                self._db.execute(update, [row | {"which": row[key.name]} for row in rows])
        self._db.commit()


def _rescore(
    grade: dict[str, Any],
    comment: dict[str, Any],
    aside: dict[str, Any],
    question: str,
    points: float,
    before: Result | None,
    result: Result,
) -> None:
    """Enter a new score. A mark that no longer holds is set `aside`, in case it comes to hold again."""
    answer = result.answers.get(question)
    grade["auto_score"] = answer.score if answer else None
    given, cut_to = aside.pop(CUT, (None, None))
    if given is None or grade["manual_score"] != cut_to:  # unless a person has marked it since
        given, cut_to = grade["manual_score"], None
    # It waits for a person if it did before, but no longer on account of a mark that now fits.
    again = bool(before and grade["needs_manual_grade"]) and (cut_to is None or given > points)

    if before and before.basis(question) != result.basis(question):
        aside[before.basis(question)] = [given, grade["extra_credit"], comment["manual_comment"]]
        mark = aside.pop(result.basis(question), [None, None, None])
        given, grade["extra_credit"], comment["manual_comment"] = mark
        was_marked = any(score is not None or extra for score, extra, _ in aside.values())
        again, cut_to = was_marked and given is None and not grade["extra_credit"], None

    grade["manual_score"] = given
    if given is not None and given > points:
        grade["manual_score"], aside[CUT] = points, [given, points]
        again = again or cut_to != points
    is_unmarked = grade["auto_score"] is None and given is None
    grade["needs_manual_grade"] = points > 0 and (again or is_unmarked)  # a dropped question waits for nobody


def _grade(points: float, grade: dict[str, Any], comment: dict[str, Any], aside: dict[str, Any]) -> Grade:
    manual, extra = grade["manual_score"], grade["extra_credit"] or 0
    score = grade["auto_score"] if manual is None else manual
    given, cut_to = aside.get(CUT, (None, None))
    return Grade(
        points,
        None if score is None else score + extra,
        grade["needs_manual_grade"],
        comment["manual_comment"] or "",
        manual is not None or bool(comment["manual_comment"]),
        given if manual == cut_to else None,
        0 if score is None else extra,
    )
