"""Moodle: its zip of submissions, its offline grading worksheet, and its zip of feedback files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.flags import Flag, flag
from logitcourse.classroom.people import GROUPS, Person, Sender, person_in
from logitcourse.classroom.platforms.platform import Cell, Files, Platform, PlatformFile, Score
from logitcourse.classroom.tables import POINTS, Table, id_key, number, squash, words

# The number is a participant's or a group's. The group of those who joined none has no number.
FILE_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
PARTICIPANT = re.compile(r"\s*[^\d\s][^\d,;]*(\d+)\s*")  # “Participant 12”, in any language
DASH = re.compile(r" [-–—](?= |$)")  # a status is a state, such as a draft, then remarks, each after a dash
DATE = re.compile(r"\d{4}|\d[:.]\d\d")  # a year or a time of day, in any language

# Titles and cells, squashed.
STATUS = ["status", "statut", "estado", "stato", "статус"]
GROUP = [*GROUPS, "gruppe", "groupe", "grupo", "gruppo", "groep", "grupa", "grupp", "ryhma"]
NO = {"no", "nein", "non", "nao", "nee", "nej", "nei", "nie", "ne", "ei", "нет"}
ENGLISH_STATES = {"submitted": "", "nosubmission": "no-submission", "draft": "draft", "reopened": "draft"}


class Moodle(Platform):
    """The worksheet's titles may be in any language, so some columns are known by their place."""

    name = "Moodle"
    hidden_names = ("", "participant", "participante", "partecipante", "teilnehmerin", "deelnemer")
    late_is_in_sheet = True
    advice = "For a second upload, give --sheet a fresh worksheet: Moodle skips rows graded since this one."

    @classmethod
    def read_names(cls, names: set[str], loose: set[str], people: Iterable[Person]) -> Files:
        matches = filter(None, map(FILE_NAME.fullmatch, names))
        return {m[0]: PlatformFile(Sender(m["name"], cls.name, m["id"] or ""), m["file"]) for m in matches}

    @classmethod
    def feedback(cls, sender: Sender, files: Mapping[str, str], page: str) -> tuple[str, str] | None:
        name = re.sub(r"[\W_]+", " ", sender.name).strip() or "Participant"  # Moodle splits it at underscores
        path = f"{name}_{sender.platform_id}_assignsubmission_file/feedback.html"
        return (path, page) if sender.platform_id else None

    @classmethod
    def owns(cls, table: Table) -> bool:
        first = _first_column(table)
        if len(table.header) < 3 or not table.body or PARTICIPANT.fullmatch(table.header[first]):
            return False
        return any(map(PARTICIPANT.fullmatch, table.body[0][first : first + 1]))

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._first, self._is_english = _first_column(table), bool(table.columns(["identifier"]))
        self._rows = {k: row for k, row in enumerate(table.body) if PARTICIPANT.fullmatch(row[self._first])}
        self.people = [self._person(k) for k in self._rows]
        # Under titles in a language that we do not know, `doubts` looks for the status in every column.
        self.tells_lateness = bool(table.columns(STATUS)) or not self._is_english

    def choose_column(self, assignment: str, title: str, used_before: str) -> None:
        self.column = self._named_column(title) if title else self._find()
        maximum = [*self.table.columns(["maximumgrade"]), self.column + 1][0]
        self._read_maximum(self.table.body[0][maximum] if maximum < len(self.table.header) else "0")

    def sender_for(self, person: Person) -> Sender | None:
        """In group work Moodle reads every number as a group's, so a participant's would go astray."""
        is_group_work = self.table.columns(GROUP)
        return None if is_group_work else Sender(person.name, self.name, person.platform_ids[self.name])

    def says_late(self, person: Person) -> bool:
        status = self._status(person)
        if squash(status).startswith(tuple(ENGLISH_STATES)):
            return "late" in words(status)
        return DASH.split(status)[0] == self._submitted and _has_a_delay(status)

    def handed_in(self, person: Person) -> datetime | None:
        """Only as Moodle writes it. In a spreadsheet's 03/08/2027, either number may be the month."""
        text = "".join(self.table.cells(self._row(person), ["lastmodifiedsubmission"]))
        for form in ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"):
            with suppress(ValueError):
                return datetime.strptime(text, form)
        return None

    def doubts(self, person: Person) -> list[Flag]:
        if not (status := self._status(person)):
            remarks = filter(_has_a_delay, self._row(person)[: self.column])
            return [flag("no-status", status=each) for each in remarks]
        for state, code in ENGLISH_STATES.items():
            if squash(status).startswith(state):  # an overdue remark counts the days, so it is left out
                return [flag(code, status=DASH.split(status)[0])] if code else []
        state = DASH.split(status)[0]
        return [] if state == self._submitted else [flag("odd-status", status=state)]

    def cell(self, person: Person, score: Score, history: list[str]) -> Cell:
        cell = super().cell(person, score, history)
        if self.out_of and float(cell.grade) > self.out_of:
            most = int(100 * self.out_of + 1e-6) / 100
            cell = super().cell(person, Score(most, self.out_of), history)
            cell.notes.append(f"Moodle takes no grade above {number(most)}, so the upload has that.")
        # “Grade can be changed” follows the maximum, or the marking workflow's column after that.
        row = self._row(person)
        changeable = self.table.cells(row, ["gradecanbechanged"]) or row[self.column + 2 : -1][:2]
        if NO.intersection(map(squash, changeable)) and cell.grade != self.grade_of(person):
            return Cell(person, "", history, False, [flag("locked", who=person)])
        return cell

    def text(self) -> str:
        """Moodle exports comments without their HTML, and would import them over the originals."""
        comments, last = self.table.columns(["feedbackcomments"]), len(self.table.header) - 1
        # In any language they come last. With no comments, the last column holds a date or a dash.
        is_dated = all(row[last].strip() == "-" or DATE.search(row[last]) for row in self._rows.values())
        if not self._is_english and last > self.column + 1 and not is_dated:
            comments.append(last)
        return self.table.text([k for k in range(last + 1) if k not in comments])

    def _status(self, person: Person) -> str:
        return " ".join(self.table.cells(self._row(person), STATUS))

    @cached_property
    def _submitted(self) -> str | None:
        """This language's “Submitted for grading”: the state of most of the rows that have a date."""
        dated = [each for each in self.people if DATE.search(" ".join(self._row(each)[self.column + 2 :]))]
        states = Counter(DASH.split(self._status(person))[0] for person in dated or self.people)
        return next((state for state, rows in states.items() if 2 * rows > states.total()), None)

    @cached_property
    def _name_is_second(self) -> bool:
        """It is, unless marking is blind. Then the status is, and that repeats."""
        second = self._first + 1
        different = {DASH.split(row[second])[0] for row in self._rows.values()}
        is_titled = self._is_english or second in self.table.columns(STATUS + GROUP)
        return not is_titled and 2 * len(different) >= len(self._rows)

    def _person(self, at: int) -> Person:
        row = self._rows[at]
        found = person_in(self.table, row)
        ids = {title: each for title, each in found.ids.items() if each != row[self._first].strip()}
        emails = [cell.strip() for cell in row if re.fullmatch(r"\s*[^@\s]+@[^@\s]+\s*", cell)]
        ids = ids or ({"email": emails[0]} if emails else {})
        return replace(
            found,
            name=found.name or (row[self._first + 1].strip() if self._name_is_second else ""),
            ids=ids,
            own_id=next(iter(ids.values()), ""),
            platform_ids={self.name: id_key(PARTICIPANT.findall(row[self._first])[0])},
            group="".join(self.table.cells(row, GROUP)[:1]),
            on_sheet=at,
        )

    def _find(self) -> int:
        """The grade stands before the maximum, which is the same number in every row."""
        values = [{row[k].strip() for row in self._rows.values()} for k in range(len(self.table.header))]
        found = self.table.columns(["grade"]) or [
            k
            for k in range(self._first + 1, len(values) - 1)
            if len(values[k + 1]) == 1 and all(map(POINTS.fullmatch, values[k + 1] | values[k] - {""}))
        ]
        if not found or self.table.columns(["scale"]):
            raise ClassroomError(
                f"{self.table.path} has no column for a grade in points. Name it with --column."
            )
        return found[-1]


def _has_a_delay(status: str) -> bool:
    """Of the remarks, only lateness gives a length of time. An extension gives a date."""
    return any(re.search(r"\d", remark) and not DATE.search(remark) for remark in DASH.split(status)[1:])


def _first_column(table: Table) -> int:
    titled = table.columns(["identifier"])
    return titled[0] if titled else next(column for column, title in enumerate(table.header) if title.strip())
