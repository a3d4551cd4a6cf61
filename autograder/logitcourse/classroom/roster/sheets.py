"""The grade sheets of Canvas and Moodle: who is on them, which column is ours, and what goes back."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.roster.people import (
    GROUPS,
    POSSIBLE,
    Person,
    is_canvas_export,
    person_in,
    refuse_rounded,
)
from logitcourse.classroom.roster.tables import Table, id_key, number, read_table, squash, words

PARTICIPANT = re.compile(r"\s*([^\d\s][^\d,;]*)(\d+)\s*")  # “Participant 12”, in any language
CANVAS_ASSIGNMENT = re.compile(r"(.*)\(\d+\)\s*", re.DOTALL)
DASH = re.compile(r" [-–—](?= |$)")
DATE = re.compile(r"\d{4}|\d[:.]\d\d")  # a year or a time of day, in any language
POINTS = re.compile(r"\s*\d+([.,]\d+)?\s*")

# Column titles, squashed.
CANVAS_IDENTITY = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
MOODLE_STATUS = ["status", "statut", "estado", "stato", "статус"]
ENGLISH_STATUSES = ("submitted", "nosubmission", "draft", "reopened")
MOODLE_GROUPS = [*GROUPS, "gruppe", "groupe", "grupo", "gruppo", "groep", "grupa", "grupp", "ryhma"]


class Sheet:
    """A sheet, and the column in it that is this assignment's."""

    platform: str
    people: list[Person]
    column: int
    advice: str  # what to know before uploading
    tells_lateness = False

    def __init__(self, path: Path, table: Table) -> None:
        self.path, self.table = path, table
        self.out_of = 0.0  # with no maximum, points go in as they are
        self.entered: set[int | None] = set()  # the rows that have a score of ours
        self._decimal_mark = "."

    def says_late(self, person: Person) -> bool:
        return False

    def handed_in(self, person: Person) -> datetime | None:
        """In the time zone of whoever downloaded the sheet, which it does not name."""
        return None

    def doubts(self, person: Person) -> list[str]:
        """What the person's row says against their having handed in this work."""
        return []

    def is_open(self, person: Person) -> bool:
        """Whether their cell takes a score."""
        return True

    def grade_for(self, score: float, max_score: float) -> tuple[str, str]:
        """The score on the sheet's scale, and anything to note about that."""
        return number(score * self.out_of / max_score if self.out_of and max_score else score), ""

    def grade_of(self, person: Person) -> str:
        """What their cell holds. A number is written as `grade_for` would write it."""
        cell = self._row(person)[self.column].strip()
        return number(float(cell.replace(",", "."))) if POINTS.fullmatch(cell) else cell

    def enter(self, person: Person, grade: str) -> None:
        self._row(person)[self.column] = grade.replace(".", self._decimal_mark)
        self.entered.add(person.on_sheet)

    def text(self) -> str:
        return self.table.text()

    def _row(self, person: Person) -> list[str]:
        assert person.on_sheet is not None
        return self.table.body[person.on_sheet]

    def _read_maximum(self, text: str) -> None:
        if not POINTS.fullmatch(text) or re.fullmatch(r"\s*[1-9]\d{0,2},000\s*", text):
            raise ClassroomError(
                f"{self.path} gives the most points for the assignment as “{text}”, not a number "
                "that can be read in only one way."
            )
        self.out_of = float(text.replace(",", "."))
        self._decimal_mark = "," if "," in text else "."

    def _titled(self, title: str) -> list[int]:
        header = self.table.header
        exactly = [column for column, each in enumerate(header) if words(each) == words(title)]
        return exactly or [column for column, each in enumerate(header) if _title(each) == words(title)]

    def _named_column(self, title: str) -> int:
        if len(found := self._titled(title)) != 1:
            raise ClassroomError(f"{self.path} has {len(found)} columns titled “{title}”. Check --column.")
        return found[0]


class CanvasSheet(Sheet):
    platform = "Canvas"
    advice = "If you have changed any of these students' scores in Canvas, give --sheet a fresh export."

    def __init__(self, path: Path, table: Table, assignment: str, title: str, used_before: str) -> None:
        super().__init__(path, table)
        rows = [person_in(table, row, canvas=True, on_sheet=at) for at, row in enumerate(table.body)]
        self.people = [person for person in rows if person.platform_ids]
        for person in self.people:
            refuse_rounded(path, replace(person, own_id=person.platform_ids["Canvas"]))
        self._identity = sorted(table.columns(CANVAS_IDENTITY.split()))
        self.column = self._named_column(title) if title else self._find_column(assignment, used_before)
        if self.column in self._identity:
            raise ClassroomError(f"The column “{title}” of {path} is not for grades. Check --column.")
        possible = [row for row in table.body if POSSIBLE in map(squash, row)]
        self.has_maximum = bool(possible)
        if possible:
            self._read_maximum(possible[0][self.column].strip() or "0")

    def doubts(self, person: Person) -> list[str]:
        unassigned = squash(self.grade_of(person)) == "na"
        return [f"Canvas has not assigned this to {person}, so it takes no score."] if unassigned else []

    def is_open(self, person: Person) -> bool:
        return squash(self.grade_of(person)) not in ("ex", "na")  # excused, or not assigned

    def text(self) -> str:
        """Canvas takes any cell that differs from its own for a change, so only our scores go back."""
        others = {person.on_sheet for person in self.people} - self.entered
        rows = [row for at, row in enumerate(self.table.body) if at not in others]
        return replace(self.table, body=rows).text(sorted([*self._identity, self.column]))

    def _find_column(self, assignment: str, used_before: str) -> int:
        header = self.table.header
        columns = [column for column, title in enumerate(header) if CANVAS_ASSIGNMENT.fullmatch(title)]
        found = [column for column, title in enumerate(header) if title == used_before != ""]
        found = found or [column for column, title in enumerate(header) if _title(title) == words(assignment)]
        if len(found) == 1:
            return found[0]
        if not columns:
            raise ClassroomError(f"{self.path} has no assignment. Create it in Canvas, and export again.")
        # Under another name, only a lone empty column is safe, and not if it is “HW 10” to our “hw1”.
        if len(columns) == 1:
            cells = {squash(self._row(person)[columns[0]]) for person in self.people}
            ours, theirs = (
                {int(word) for word in name if word.isdecimal()}
                for name in (words(assignment), _title(header[columns[0]]))
            )
            if cells <= {"", "ex", "na"} and (ours & theirs or not (ours and theirs)):
                return columns[0]
        titles = ", ".join(f"“{header[column].strip()}”" for column in found or columns)
        raise ClassroomError(f"Which column of {self.path} is {assignment}? Give --column one of {titles}.")


class MoodleSheet(Sheet):
    """The titles may be in any language, so some columns are known by their place."""

    platform = "Moodle"
    advice = "For a second upload, give --sheet a fresh worksheet: Moodle skips rows graded since this one."

    def __init__(self, path: Path, table: Table, title: str) -> None:
        super().__init__(path, table)
        self._first = _first_column(table)
        self._rows = {at: row for at, row in enumerate(table.body) if PARTICIPANT.fullmatch(row[self._first])}
        self._names = self._name_column()
        self.people = [self._person(at) for at in self._rows]
        # Under titles in a language that we do not know, `doubts` looks for the status in every column.
        self.tells_lateness = bool(table.columns(MOODLE_STATUS) or not table.columns(["identifier"]))
        self.column = self._named_column(title) if title else self._find_column()
        maximum = [*table.columns(["maximumgrade"]), self.column + 1][0]
        self._read_maximum(table.body[0][maximum] if maximum < len(table.header) else "0")

    def says_late(self, person: Person) -> bool:
        """Moodle's zip says nothing of lateness, but its worksheet does."""
        status = self._status(person)
        if squash(status).startswith(ENGLISH_STATUSES):
            return "late" in words(status)
        return _state(status) == self._submitted and _has_a_delay(status)

    def handed_in(self, person: Person) -> datetime | None:
        """Only as Moodle writes it. In a spreadsheet's 03/08/2027, either number may be the month."""
        text = "".join(self.table.cells(self._row(person), ["lastmodifiedsubmission"]))
        for form in ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"):
            with suppress(ValueError):
                return datetime.strptime(text, form)
        return None

    def doubts(self, person: Person) -> list[str]:
        status = self._status(person)
        if squash(status).startswith(("draft", "reopened")):
            return [f"Moodle has this as “{status}”: it was never submitted, and may be unfinished or late."]
        if squash(status).startswith("nosubmission"):
            return [f"The worksheet says “{status}”, so it is older than this work, which may be late."]
        if not status:
            delays = filter(_has_a_delay, self._row(person)[: self.column])
            return [f"If “{cell}” means late, title its column “Status” in the sheet." for cell in delays]
        if squash(status).startswith(ENGLISH_STATUSES) or _state(status) == self._submitted:
            return []
        return [f"Moodle has this as “{status}”, unlike most of the class. It may be a draft, or late."]

    def grade_for(self, score: float, max_score: float) -> tuple[str, str]:
        if self.out_of and score > (max_score or self.out_of):
            most = number(int(100 * self.out_of + 1e-6) / 100)
            return most, f"Moodle takes no grade above {most}, so the upload has that."
        return super().grade_for(score, max_score)

    def _status(self, person: Person) -> str:
        return " ".join(self.table.cells(self._row(person), MOODLE_STATUS))

    @cached_property
    def _submitted(self) -> str | None:
        """This language's “Submitted for grading”: the state of most of the rows that have a date."""
        dated = [each for each in self.people if DATE.search(" ".join(self._row(each)[self.column + 2 :]))]
        states = Counter(_state(self._status(person)) for person in dated or self.people)
        return next((state for state, rows in states.items() if 2 * rows > states.total()), None)

    def _person(self, at: int) -> Person:
        row = self._rows[at]
        identifier, participant = PARTICIPANT.findall(row[self._first])[0]
        found = person_in(self.table, row, canvas=False, on_sheet=at)
        ids = {title: each for title, each in found.ids.items() if each != row[self._first].strip()}
        emails = [cell.strip() for cell in row if re.fullmatch(r"\s*[^@\s]+@[^@\s]+\s*", cell)]
        ids = ids or ({"email": emails[0]} if emails else {})
        return replace(
            found,
            name=found.name or "".join(row[column].strip() for column in self._names),
            ids=ids,
            own_id=next(iter(ids.values()), ""),
            platform_ids={"Moodle": id_key(participant)},
            group="".join(self.table.cells(row, MOODLE_GROUPS)[:1]),
            identifier=identifier,
        )

    def _name_column(self) -> list[int]:
        """The name stands second, unless marking is blind. Then the status does, and it repeats."""
        second = self._first + 1
        if self.table.columns(["identifier"]) or second in self.table.columns(MOODLE_STATUS + MOODLE_GROUPS):
            return []
        different = {row[second].partition(" - ")[0] for row in self._rows.values()}
        return [second] if 2 * len(different) >= len(self._rows) else []

    def _find_column(self) -> int:
        """The grade stands before the maximum, which is the same number in every row."""
        if titled := self.table.columns(["grade"]):
            found = [column for column in titled if not self.table.columns(["scale"])]
        else:
            values = [{row[k] for row in self._rows.values()} for k in range(len(self.table.header))]
            same = [len(cells) == 1 and POINTS.fullmatch(min(cells)) for cells in values]
            found = [k - 1 for k, is_maximum in enumerate(same) if is_maximum and k - 1 > self._first]
            found = [
                k for k in found if all(POINTS.fullmatch(each) or not each.strip() for each in values[k])
            ]
        if not found:
            raise ClassroomError(f"{self.path} has no column for a grade in points. Name it with --column.")
        return found[-1]


def read_sheet(path: Path, assignment: str, title: str = "", used_before: str = "") -> Sheet:
    """`title` is the column that the instructor named. `used_before` is the one last filled."""
    expected = "Give the gradebook export from Canvas, or the grading worksheet from Moodle."
    table = read_table(path, lambda table: is_canvas_export(table) or _is_moodle(table), expected)
    sheet: Sheet
    if not is_canvas_export(table):
        sheet = MoodleSheet(path, table, title)
    else:
        sheet = CanvasSheet(path, table, assignment, title, used_before)
    if not sheet.people:
        raise ClassroomError(f"{path} lists no students.")
    return sheet


def _title(text: str) -> list[str]:
    """The words of a column's title, without the id that Canvas adds."""
    return words(CANVAS_ASSIGNMENT.sub(r"\1", text))


def _state(status: str) -> str:
    """Moodle's status is a state, such as a draft, and then its remarks, each after a dash."""
    return DASH.split(status)[0]


def _has_a_delay(status: str) -> bool:
    """Of the remarks, only lateness gives a length of time. An extension gives a date."""
    return any(re.search(r"\d", remark) and not DATE.search(remark) for remark in DASH.split(status)[1:])


def _is_moodle(table: Table) -> bool:
    first = _first_column(table)
    if len(table.header) < 3 or not table.body or PARTICIPANT.fullmatch(table.header[first]):
        return False
    return any(PARTICIPANT.fullmatch(cell) for cell in table.body[0][first : first + 1])


def _first_column(table: Table) -> int:
    titled = table.columns(["identifier"])
    return titled[0] if titled else next(column for column, title in enumerate(table.header) if title.strip())
