"""The instructor's choices for an assignment, which the class folder remembers between runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.people import Person, read_roster
from logitcourse.classroom.roster.sheets import CanvasSheet, Sheet, read_sheet
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.writing import write


@dataclass(frozen=True)
class Choices:
    """What the command line said. None leaves a setting as it was."""

    roster: Path | None = None
    sheet: Path | None = None
    column: str | None = None
    late_penalty: float | None = None


@dataclass(frozen=True)
class Settings:
    class_list: ClassList
    sheet: Sheet | None
    late_penalty: float  # in percent of the score


def settle(folder: ClassFolder, choices: Choices) -> Settings:
    """Lay new choices over the remembered ones. None is remembered unless all can be used."""
    saved = read_json(folder.settings)
    if choices.column is not None:
        saved["column"] = choices.column
    if choices.late_penalty is not None:
        saved["late_penalty"] = choices.late_penalty

    roster, sheet_path = _roster(choices.roster or folder.roster), choices.sheet or folder.sheet
    if sheet := _sheet(sheet_path, folder.name, saved):
        saved["filled_column"] = sheet.table.header[sheet.column]
        if choices.sheet and isinstance(sheet, CanvasSheet) and not sheet.has_maximum:
            raise ClassroomError(
                f"{sheet_path} has no row “Points Possible”, so scores cannot be scaled to Canvas's "
                "maximum. Export the gradebook again, and leave that row as it is."
            )

    for given, copy in [(choices.roster, folder.roster), (choices.sheet, folder.sheet)]:
        if given:
            write(copy, given.read_bytes())
    write_json(folder.settings, saved)
    return Settings(ClassList(roster, sheet.people if sheet else []), sheet, saved.get("late_penalty", 0))


def remembered_lists(folders: list[ClassFolder]) -> tuple[list[Person], list[list[Person]]]:
    """Who is on the class's roster, and who on each of these assignments' sheets."""
    sheets = [_sheet(each.sheet, each.name, read_json(each.settings)) for each in folders]
    return _roster(folders[0].roster), [sheet.people if sheet else [] for sheet in sheets]


def _roster(path: Path) -> list[Person]:
    return read_roster(path) if path.exists() else []


def _sheet(path: Path, assignment: str, saved: dict[str, Any]) -> Sheet | None:
    if not path.exists():
        return None
    return read_sheet(path, assignment, saved.get("column", ""), saved.get("filled_column", ""))
