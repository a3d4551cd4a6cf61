"""The instructor's choices for an assignment, which the class folder remembers between runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logitcourse.classroom.platforms import PLATFORMS, read_sheet
from logitcourse.classroom.roster.class_list import ClassList, read_roster
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.classroom.store.submissions import Receipt
from logitcourse.files.writing import write


@dataclass(frozen=True)
class Choices:
    """What the command line said. None leaves a setting as it was."""

    roster: Path | None = None
    sheet: Path | None = None
    column: str | None = None
    late_penalty: float | None = None
    marks: tuple[Path, ...] = ()


REMEMBERED = Choices()
OLDER_SHEET = "{} was not used, since you gave a newer sheet after it. To use it all the same, delete {}."


class Settings:
    """New choices, laid over the remembered ones."""

    def __init__(self, folder: ClassFolder, choices: Choices = REMEMBERED) -> None:
        self._folder, self._choices = folder, choices
        given: dict[str, Any] = {"column": choices.column, "late_penalty": choices.late_penalty}
        self.saved = saved = read_json(folder.settings) | {k: v for k, v in given.items() if v is not None}
        self.late_penalty: float = saved.get("late_penalty", 0)  # in percent of the score

        self.decisions = read_json(folder.decisions)

        roster, sheet = choices.roster or folder.roster, choices.sheet or folder.sheet
        columns = saved.get("column", ""), saved.get("filled_column", "")
        self.sheet = read_sheet(sheet, folder.name, *columns) if sheet.exists() else None
        self.remarks, sheets = list[str](), saved.get("sheets", [])  # their digests, the newest last
        if self.sheet and choices.sheet:
            self.sheet.check()
            # An older sheet would hide what has since been entered on the platform, such as an extension.
            if self.sheet.digest in sheets[:-1] and folder.sheet.exists():
                self.remarks.append(OLDER_SHEET.format(choices.sheet, folder.sheet))
                self.sheet = read_sheet(folder.sheet, folder.name, *columns)
        if self.sheet:
            saved["filled_column"] = self.sheet.table.header[self.sheet.column]
            saved["sheets"] = [each for each in sheets if each != self.sheet.digest] + [self.sheet.digest]
        listed = read_roster(roster) if roster.exists() else []
        self.class_list = ClassList(listed, self.sheet.people if self.sheet else [])

    def decision(self, student: str, files: str) -> dict[str, Any]:
        """What `settle` was told about this row. It has lapsed if the work has changed."""
        decision = self.decisions.get(student, {})
        return decision if decision.get("files") == files else {"files": files, "accepted": [], "as": []}

    def remember(self, confirm: Callable[[str], bool] | None = None) -> None:
        """Called once nothing that was given can still be refused.

        No download shows whether a platform has a late policy of its own, so the instructor is asked.
        """
        folder, saved = self._folder, self.saved
        if confirm and self.late_penalty and not saved.get("has_no_late_policy"):
            receipts = (Receipt.read(folder, student) for student in folder.students())
            for question in {PLATFORMS[each.platform].late_policy for each in receipts if each.late} - {""}:
                if confirm(f"Late work must not be penalised twice. {question}"):
                    self.late_penalty = saved["late_penalty"] = 0
                saved["has_no_late_policy"] = bool(self.late_penalty)
        if self._choices.roster:
            write(folder.roster, self._choices.roster.read_bytes())
        if self.sheet:
            write(folder.sheet, self.sheet.table.path.read_bytes())
        write_json(folder.settings, saved)
