"""Canvas: its zip of submissions, its gradebook export, and "Re-upload Submissions"."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.flags import flag
from logitcourse.classroom.people import Person, Sender, person_in
from logitcourse.classroom.platforms.platform import Cell, Files, Platform, PlatformFile, Score
from logitcourse.classroom.tables import POINTS, Table, id_key, squash, words

# NAME[_LATE]_USERID_ATTACHMENTID_FILE. This is the part after the name, which may itself hold digits.
AFTER_NAME = re.compile(
    r"(?:^|_)(?P<late>LATE_|late_)?(?P<id>\d+)_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{1,20})_(?P<attachment>\d+)_(?P<file>.+)")
ASSIGNMENT = re.compile(r"(.*)\(\d+\)\s*", re.DOTALL)  # a column's title, with the assignment's id

# Titles and names, squashed.
IDENTITY = "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
POSSIBLE = "pointspossible"
NOBODY = (POSSIBLE, "studenttest", "teststudent")  # the student view leaves the last two on the class list


class Canvas(Platform):
    name = "Canvas"
    hidden_names = ("anon",)
    id_titles = ("canvasid", "canvasuserid", "lmsuserid")
    has_lasting_ids = True
    advice = "If you have changed any of these students' scores in Canvas, give --sheet a fresh export."
    late_policy = "Does your Canvas gradebook have a late policy that deducts points?"

    @classmethod
    def read_names(cls, names: set[str], loose: set[str], people: Iterable[Person]) -> Files:
        """People also write names such as hw_2027_01_ann.ipynb, so most of the work must bear it out."""
        users = {person.platform_ids.get(cls.name, "") for person in people}
        files = {name: file for name in names if (file := _read_name(name, users))}
        work = [files[name] for name in loose & files.keys()]
        work = [file for file in work if file.sender.name == file.sender.name.lower()]
        ids = [(file.sender.platform_id, file.attachment) for file in work if file.attachment]
        none_twice = 2 * len(set(ids)) > len(ids) + 1 or len(set(ids)) == len(ids)
        return files if 2 * len(work) >= len(loose) > 0 and none_twice else {}

    @classmethod
    def feedback(cls, sender: Sender, files: Mapping[str, str], page: str) -> tuple[str, str] | None:
        """The student receives it under the name of the file that it answers, so it must be a notebook."""
        notebooks = [attachment for path, attachment in files.items() if path.lower().endswith(".ipynb")]
        # Canvas splits the name at its underscores, and takes the first number in it for the user's.
        name = re.sub(r"^\d*$", r"student\g<0>", squash(sender.name))
        if not notebooks:
            return None
        return f"{name}_{sender.platform_id}_{notebooks[0]}_feedback.ipynb", _as_notebook(page)

    @classmethod
    def owns(cls, table: Table) -> bool:
        return bool(table.columns(["id"]) and table.columns(["student", "lastname"]))

    @classmethod
    def roster_in(cls, table: Table) -> list[Person]:
        # A hand-made list may have the titles “id” and “last name” too, but not Canvas's other marks.
        is_export = cls.owns(table) and (table.columns(["sisuserid", "sisloginid"]) or _possible(table))
        titles = ("id", *cls.id_titles) if is_export else cls.id_titles
        people = [person_in(table, row, cls.name, titles) for row in table.body if table.columns(titles)]
        return [person for person in people if squash(person.name) not in NOBODY]

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        rows = [person_in(table, row, self.name, ("id",)) for row in table.body]
        rows = [replace(person, on_sheet=k) for k, person in enumerate(rows)]
        self.people = [person for person in rows if person.platform_ids and squash(person.name) not in NOBODY]
        self._identity = table.columns(IDENTITY.split())
        self._titles = [ASSIGNMENT.sub(r"\1", title) for title in table.header]

    def choose_column(self, assignment: str, title: str, used_before: str) -> None:
        named = self._named_column(title, self._titles) if title else None
        if named in self._identity:
            raise ClassroomError(f"{self.table.path}: “{title}” is no column for grades. Check --column.")
        self.column = self._find(assignment, used_before) if named is None else named
        for row in _possible(self.table):
            self._read_maximum(row[self.column].strip() or "0")
        if self._held(self.column) == {"na"}:
            self.refusal = (
                "Canvas's export has N/A for everyone, as for an anonymous assignment, and Canvas takes "
                "no upload. Post the assignment's grades in Canvas, and give --sheet a fresh export."
            )

    def check(self) -> None:
        if not _possible(self.table):
            raise ClassroomError(
                f"{self.table.path} has no row “Points Possible”, so scores cannot be scaled to Canvas's "
                "maximum. Export the gradebook again, and leave that row as it is."
            )

    def cell(self, person: Person, score: Score, history: list[str]) -> Cell:
        cell, held = super().cell(person, score, history), self.grade_of(person)
        if squash(held) == "ex":
            return Cell(person, "", history, False, notes=[f"Canvas's “{held}” stays."])
        if squash(held) == "na":
            return Cell(person, "", history, False, [flag("not-assigned", who=person)])
        # A course's late policy is deducted from what is uploaded, and the export shows what is left.
        is_lower = POINTS.fullmatch(held) and float(held) < float(cell.grade)
        if score.said_late and cell.flags and cell.grade in history[1:] and is_lower:
            if score.penalty:
                return replace(cell, flags=[flag("penalised-twice", held=held)])
            return Cell(person, "", history, False, notes=[f"Canvas has lowered this late score to {held}."])
        return cell

    def text(self) -> str:
        """Canvas takes any cell that differs from its own for a change, so only our scores go back."""
        table = self.table
        rows = [row for k, row in enumerate(table.body) if k in self.entered or not table.cells(row, ["id"])]
        return replace(table, body=rows).text(sorted([*self._identity, self.column]))

    def _held(self, column: int) -> set[str]:
        return {squash(self._row(person)[column]) for person in self.people}

    def _find(self, assignment: str, used_before: str) -> int:
        header, path = self.table.header, self.table.path
        columns = [k for k, title in enumerate(header) if ASSIGNMENT.fullmatch(title)]
        found = [k for k, title in enumerate(header) if title == used_before != ""]
        found = found or [k for k, title in enumerate(self._titles) if words(title) == words(assignment)]
        if len(found) == 1:
            return found[0]
        if not columns:
            raise ClassroomError(f"{path} has no assignment. Create it in Canvas, and export again.")
        # Under another name, only a lone empty column is safe, and not if it is “HW 10” to our “hw1”.
        names = assignment, self._titles[columns[0]]
        ours, theirs = (set(map(int, re.findall(r"\d+", name))) for name in names)
        is_empty = self._held(columns[0]) <= {"", "ex", "na"}
        if len(columns) == 1 and is_empty and (ours & theirs or not (ours and theirs)):
            return columns[0]
        titles = ", ".join(f"“{header[k].strip()}”" for k in found or columns)
        raise ClassroomError(f"Which column of {path} is {assignment}? Give --column one of {titles}.")


def _possible(table: Table) -> list[list[str]]:
    return [row for row in table.body if POSSIBLE in map(squash, row[:9])][:1]


def _read_name(name: str, users: set[str]) -> PlatformFile | None:
    """In team_1_67_890_hw.ipynb the user is 1 or 67. The class list settles that, if there is one."""
    starts = [*(at for at, sign in enumerate(name) if sign == "_"), 0]  # last of all, a name that is empty
    readings = [("anon", match)] if (match := ANONYMOUS.fullmatch(name)) else []
    readings += [(name[:at], match) for at in starts if (match := AFTER_NAME.match(name, at))]
    files = []
    for who, match in readings:
        sender, attachment = Sender(who, Canvas.name, match["id"]), match["attachment"] or ""
        if "LATE" not in who.split("_"):  # in capitals it is never part of a name
            files.append(PlatformFile(sender, match["file"], bool(match["late"]), attachment))
            # Canvas allows no number between underscores inside a name: an id after one is the file's own.
            if id_key(match["id"]) in users and not re.search(r"_\d+_", who):
                return files[-1]
    return next(iter(files), None)


def _as_notebook(page: str) -> str:
    """A Markdown cell for each section. HTML on one line is not read as Markdown, so words stay text."""
    body = page.partition("<body>")[2].partition("</body>")[0].replace("<main>", "").replace("</main>", "")
    body = re.sub(r'(?s)<math[^>]* alttext="([^"]*)".*?</math>', _as_tex, body)
    sections = [f"<div>{each}</div>".replace("\n", "&#10;") for each in re.split(r"(?=<section)", body)]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": each} for each in sections]
    kernel = {"name": "python3", "display_name": "Python 3"}  # or Jupyter would ask for one
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, ensure_ascii=False)


def _as_tex(formula: re.Match[str]) -> str:
    """Jupyter drops MathML, and draws TeX itself. It would show an entity as it is written."""
    return "$" + formula[1].replace("&lt;", r"\lt ").replace("&gt;", r"\gt ").replace("&amp;", "&") + "$"
