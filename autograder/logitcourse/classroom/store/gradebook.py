"""One assignment's scores in nbgrader's gradebook, which formgrader shares.

Marks given by hand and the deadline are also kept in records/, in case an older copy replaces the gradebook.
"""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import NullPool, create_engine

from logitcourse.assignment import read_notebook
from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake.names import composed
from logitcourse.classroom.store import handouts
from logitcourse.classroom.store.database import OURS, Database, Row, gradebook_errors
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.classroom.store.marks import Given, Grade, Log, grade_of, id_of, latest
from logitcourse.classroom.store.migration import old_marks, old_result
from logitcourse.classroom.store.results import Result
from logitcourse.notebooks.cells import answer_sources, question_of

# Results are saved when there are this many, or when the oldest has waited this long.
BATCH = 50
BATCH_SECONDS = 2

Entries = dict[str, tuple[Row, Row]]  # one student's grade and comment, by question
Found = dict[str, tuple[Result, dict[str, Grade]]]  # by student


@contextmanager
def open_book(folder: ClassFolder, other: str = "") -> Iterator["Book"]:
    engine = create_engine(f"sqlite:///{other}" if other else folder.course.db_url, poolclass=NullPool)
    with gradebook_errors(folder), engine.connect() as connection:
        book = Book(Database(connection), folder)
        try:
            yield book
        finally:
            connection.rollback()
            book.save()  # even after an interruption, so that the next run goes on from here


class Book:
    def __init__(self, db: Database, folder: ClassFolder) -> None:
        self._db, self.folder, self.marking = db, folder, handouts.marking(folder)
        assignments = {row["id"]: row for row in db.rows("assignment", name=[folder.name])}
        if not (notebooks := db.rows("notebook", name=[folder.name], assignment_id=assignments)):
            raise ClassroomError(f"The gradebook has no {folder.name}. Release it again.")
        self._notebook, self._assignment = notebooks[0]["id"], notebooks[0]["assignment_id"]
        self._row = assignments[self._assignment]
        # Each copy notes the deadline that it was set to show. If it shows another, formgrader changed it.
        self._noted = next(iter(db.rows(OURS, submission_id=[self._assignment])), {})
        due = str(self._row["duedate"] or "")
        if self._noted.get("result", due) == due:
            due = read_json(folder.deadline).get("due", due)
        self.set_due(datetime.fromisoformat(due) if due else None)

        # A computed answer's points are on its test cell; a written one's are on its own cell.
        cells = db.rows("base_cell", notebook_id=[self._notebook])
        most = {row["id"]: row["max_score"] for row in db.rows("grade_cells")}
        self._grade_cells = {question_of(cell["name"]): cell["id"] for cell in cells if cell["id"] in most}
        self._answer_cells = {cell["name"]: cell["id"] for cell in cells if cell["type"] == "SolutionCell"}
        questions = answer_sources(read_notebook(folder.released))
        self.points = {name: float(most[self._grade_cells[name]]) for name in questions}

        # nbgrader has a row for a student's whole assignment, and one for each notebook in it.
        self._wholes, self._works = dict[str, Row](), dict[str, Row]()
        works = db.rows("submitted_notebook", notebook_id=[self._notebook])
        work_in = {work["assignment_id"]: work for work in works}
        for whole in db.rows("submitted_assignment", assignment_id=[self._assignment]):
            student = composed(whole["student_id"])
            if student == whole["student_id"] or student not in self._wholes:
                self._wholes[student], self._works[student] = whole, work_in.get(whole["id"], {})

        self._logs: dict[tuple[str, str], Log] = defaultdict(dict)
        for path in folder.marks_given.glob("*.json"):
            for key, given in read_json(path).items():
                self._logs[given["student"], given["question"]][key] = Given(**given)
        self._waiting: dict[str, Result] = {}
        self._saved_at = time.monotonic()

    def set_due(self, due: datetime | None) -> None:
        """In UTC."""
        self.due, text = due, str(due or "")
        write_json(self.folder.deadline, {"due": text})
        self._db.put("assignment", self._row, duedate=due)
        self._db.put(OURS, self._noted, submission_id=self._assignment, result=text, earlier_marks=[])
        self._db.commit()

    def set_points(self, question: str, points: float) -> None:
        self._db.put("grade_cells", {"id": self._grade_cells[question]}, max_score=points)
        self._db.commit()
        self.points[question] = points

    def names(self) -> dict[str, str]:
        """As formgrader's Manage Students has them."""
        rows = self._db.rows("student")
        return {row["id"]: f"{row['first_name'] or ''} {row['last_name'] or ''}".strip() for row in rows}

    def set_name(self, student: str, first: str, last: str) -> None:
        self._db.put("student", {"id": student}, first_name=first, last_name=last)

    def extension(self, student: str) -> timedelta | None:
        """One given through nbgrader's own API."""
        return self._wholes[student].get("extension")

    def set_lateness(self, lateness: Mapping[str, tuple[datetime | None, float]]) -> None:
        """Each student's time and penalty, so that `nbgrader export` agrees with our files."""
        for student, (handed_in, penalty) in lateness.items():
            self._db.put("submitted_assignment", self._wholes[student], timestamp=handed_in)
            self._db.put("submitted_notebook", self._works[student], late_submission_penalty=penalty or None)
        self._db.commit()

    def result(self, student: str) -> Result | None:
        rows = self._db.rows(OURS, submission_id=[self._wholes[student]["id"]]) if self._has(student) else []
        return self._result(rows[0]) if rows else None

    def record(self, student: str, result: Result) -> None:
        self._waiting[student] = result
        if len(self._waiting) >= BATCH or time.monotonic() - self._saved_at > BATCH_SECONDS:
            self.save()

    def save(self) -> None:
        """Write the results that are waiting, with their scores, all or none."""
        waiting, self._waiting, self._saved_at = self._waiting, {}, time.monotonic()
        if waiting:
            self._enrol([student for student in waiting if not self._has(student)])
            self._update(list(waiting), waiting)

    def give(self, log: Log) -> int:
        """Keep the marks that are new, and say how many they are."""
        new = {key: each for key, each in log.items() if key not in self._logs[each.student, each.question]}
        if new:  # in a file of their own, so that copying one class folder over another adds to them
            path = self.folder.marks_given / f"{id_of(sorted(new))}.json"
            write_json(path, {key: asdict(each) for key, each in new.items()})
        for key, each in new.items():
            self._logs[each.student, each.question][key] = each
        return len(new)

    def take_marks_of(self, gradebook: Path) -> None:
        """Opening an assistant's gradebook puts its marks in records/. It changes it too, so we copy it."""
        with TemporaryDirectory() as home, open_book(self.folder, shutil.copy(gradebook, home)) as theirs:
            theirs.marks()
            self._logs = theirs._logs

    def marks(self) -> Found:
        """Each student who has work and a result, with it and with their marks by question."""
        self.save()
        students, found = list(filter(self._has, self.folder.students())), Found()
        for start in range(0, len(students), BATCH):
            found |= self._update(students[start : start + BATCH], {})
        return found

    def _has(self, student: str) -> bool:
        return bool(self._works.get(student))

    def _result(self, row: Row) -> Result:
        if "gaps" not in row["result"]:
            return old_result(row["result"], self.folder, self.marking)
        return Result.from_json(row["result"])

    def _enrol(self, students: list[str]) -> None:
        enrolled = {row["id"] for row in self._db.rows("student", id=students)}
        for student in students:
            if student not in enrolled:
                self._db.put("student", {}, id=student)
            whole, work = self._wholes.setdefault(student, {}), self._works.setdefault(student, {})
            self._db.put("submitted_assignment", whole, assignment_id=self._assignment, student_id=student)
            self._db.put("submitted_notebook", work, assignment_id=whole["id"], notebook_id=self._notebook)
            work["flagged"] = False

    def _entries(self, students: list[str]) -> dict[str, Entries]:
        """Those that are missing are made."""
        works = {student: self._works[student]["id"] for student in students}
        # Naming the cells lets the database use its index, and not read the whole class's rows.
        rows = self._db.rows("grade", cell_id=self._grade_cells.values(), notebook_id=works.values())
        rows += self._db.rows("comment", cell_id=self._answer_cells.values(), notebook_id=works.values())
        found = {(row["notebook_id"], row["cell_id"]): row for row in rows}

        def entry(work: str, cell: str) -> Row:
            return found.get((work, cell)) or {"notebook_id": work, "cell_id": cell}

        cells = [(name, self._grade_cells[name], self._answer_cells[name]) for name in self.points]
        return {
            student: {name: (entry(work, test), entry(work, answer)) for name, test, answer in cells}
            for student, work in works.items()
        }

    def _update(self, students: list[str], new: dict[str, Result]) -> Found:
        """Take up what was given in formgrader, enter any `new` results, and show the marks that stand."""
        entries, owners = self._entries(students), {self._wholes[each]["id"]: each for each in students}
        stored = {owners[row["submission_id"]]: row for row in self._db.rows(OURS, submission_id=owners)}
        results, given, found = dict[str, Result](), Log(), Found()
        for student, row in stored.items():
            results[student] = self._result(row)
            given |= _marks_in(student, results[student], row["earlier_marks"], entries[student])
        self.give(given)

        for student, result in (results | new).items():
            found[student] = result, self._show(student, result, entries[student])
            known = {key: vars(each) for q in self.points for key, each in self._logs[student, q].items()}
            shown = {name: _shown(*entry) for name, entry in entries[student].items()}
            values: Row = {"submission_id": self._wholes[student]["id"], "earlier_marks": [known, shown]}
            if student in new or "gaps" not in stored[student]["result"]:
                values["result"] = asdict(result)
            self._db.put(OURS, stored.get(student, {}), **values)
        self._db.commit()
        return found

    def _show(self, student: str, result: Result, entries: Entries) -> dict[str, Grade]:
        marks = {}
        for name, (grade, comment) in entries.items():
            mark = marks[name] = grade_of(name, self.points[name], result, self._logs[student, name])
            scores = {
                "auto_score": mark.automatic,
                "manual_score": mark.manual,
                "extra_credit": mark.extra or None,
            }
            self._db.put("grade", grade, **scores, needs_manual_grade=mark.needs_marking)
            self._db.put("comment", comment, manual_comment=mark.comment or None)
        return marks


def _shown(grade: Row, comment: Row) -> list[Any]:
    """What a person can change in formgrader."""
    words = comment.get("manual_comment") or ""
    return [grade.get("manual_score"), grade.get("extra_credit") or 0, words, grade.get("needs_manual_grade")]


def _marks_in(student: str, result: Result, kept: Any, entries: Entries) -> Log:
    """The marks that this copy of the gradebook knows, with any that formgrader has been given since."""
    known, shown = ({}, None) if isinstance(kept, dict) else kept
    log = {key: Given(**each) for key, each in known.items()}
    for name, (grade, comment) in entries.items():
        score, extra, words, _ = now = _shown(grade, comment)
        if shown is None:
            log |= old_marks(student, name, result, kept.get(name, {}), now)
        elif "id" in grade and now != shown.get(name):
            basis = result.basis(name)
            seen = [key for key, each in latest(log, basis).items() if each.question == name]
            given = Given(student, name, basis, score, extra, words, grade["auto_score"], seen)
            log[id_of(student, name, basis, score, extra, words, seen)] = given
    return log
