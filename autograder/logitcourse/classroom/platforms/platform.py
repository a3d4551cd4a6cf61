"""What every platform has: names for its files, a grade sheet, a word on lateness, and a way back."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.flags import Flag, flag
from logitcourse.classroom.people import Person, Sender
from logitcourse.classroom.tables import Table, number, points_in, words
from logitcourse.files.digests import digest


@dataclass(frozen=True)
class PlatformFile:
    sender: Sender
    file: str  # the name that the student gave it
    late: bool = False
    attachment: str = ""  # the platform's id for the file. A later file has a higher one.


Files = dict[str, PlatformFile]  # by name in the download


@dataclass(frozen=True)
class Score:
    points: float
    most: float
    said_late: bool = False  # by the platform's download
    penalty: float = 0  # what we have taken off for that


@dataclass
class Cell:
    """A score for one person's row of the sheet."""

    person: Person
    grade: str
    history: list[str]  # what the cell held when their work came, then every score that we gave it
    is_open: bool = True
    flags: list[Flag] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Platform:
    """The class reads a download and names feedback. An instance is one assignment's grade sheet."""

    name = ""
    hidden_names: Collection[str] = ()  # squashed: what it calls everyone when marking is anonymous
    id_titles: tuple[str, ...] = ()  # squashed: the columns of a roster that hold its ids
    has_lasting_ids = False  # whether a person keeps their number from one assignment to the next
    late_is_in_sheet = False  # and not in the download
    advice = ""  # what to know before uploading
    late_policy = ""  # a question for the instructor, if it may take a late penalty of its own

    @classmethod
    def read_names(cls, names: set[str], loose: set[str], people: Iterable[Person]) -> Files:
        """Those of a download's top `names` that it wrote. `loose` is the work that is in no folder."""
        return {}

    @classmethod
    def feedback(cls, sender: Sender, files: Mapping[str, str], page: str) -> tuple[str, str] | None:
        """The name and text of the file that takes a page back. `files` came, each with its id."""
        return None

    @classmethod
    def owns(cls, table: Table) -> bool:
        """Whether this is its grade sheet."""
        return False

    @classmethod
    def roster_in(cls, table: Table) -> list[Person]:
        """The people, if this roster holds its ids."""
        return []

    def __init__(self, table: Table) -> None:
        self.table, self.column = table, 0
        self.digest = digest(table.text())
        self.people: list[Person] = []
        self.out_of = 0.0  # with no maximum, points go in as they are
        self.tells_lateness = False
        self.refusal = ""  # why the platform would take no upload
        self.entered: set[int | None] = set()  # the rows that have a score of ours
        self._decimal_mark = "."

    def choose_column(self, assignment: str, title: str, used_before: str) -> None:
        """Find this assignment's column, and its maximum."""
        raise NotImplementedError

    def check(self) -> None:
        """Raises if a sheet that has just been given cannot be used."""

    def text(self) -> str:
        """The upload."""
        raise NotImplementedError

    def sender_for(self, person: Person) -> Sender | None:
        """How to address feedback on work that came by another way, if the platform takes that."""
        return None

    def says_late(self, person: Person) -> bool:
        return False

    def handed_in(self, person: Person) -> datetime | None:
        """In the time zone of whoever downloaded the sheet, which it does not name."""
        return None

    def doubts(self, person: Person) -> list[Flag]:
        """What the person's row says against their having handed in this work."""
        return []

    def cell(self, person: Person, score: Score, history: list[str]) -> Cell:
        """What would go in. No grade that was entered on the platform is undone unasked."""
        scale = self.out_of / score.most if self.out_of and score.most else 1
        grade, held = number(scale * score.points), self.grade_of(person)
        cell = Cell(person, grade, history)
        if held not in ("", grade, *history):
            cell.flags.append(flag("entered-there", platform=self.name, held=held, who=person))
        elif held == history[0] and held not in ("", grade):
            cell.notes.append(f"The upload replaces the sheet's {held}.")
        return cell

    def enter(self, cell: Cell) -> None:
        self._row(cell.person)[self.column] = cell.grade.replace(".", self._decimal_mark)
        self.entered.add(cell.person.on_sheet)
        if cell.grade not in cell.history[1:]:
            cell.history.append(cell.grade)

    def grade_of(self, person: Person) -> str:
        """What their cell holds. A number is written as we would write it."""
        held = self._row(person)[self.column].strip()
        return number(points_in(held)) or held

    def _row(self, person: Person) -> list[str]:
        assert person.on_sheet is not None
        return self.table.body[person.on_sheet]

    def _read_maximum(self, text: str) -> None:
        if (most := points_in(text)) is None or re.fullmatch(r"\s*[1-9]\d{0,2},000\s*", text):
            raise ClassroomError(
                f"{self.table.path} gives the most points for the assignment as “{text}”, not a number "
                "that can be read in only one way."
            )
        self.out_of, self._decimal_mark = most, "," if "," in text else "."

    def _named_column(self, title: str, short_titles: Sequence[str] = ()) -> int:
        found = [k for k, each in enumerate(self.table.header) if words(each) == words(title)]
        found = found or [k for k, each in enumerate(short_titles) if words(each) == words(title)]
        if len(found) != 1:
            raise ClassroomError(f"{self.table.path} has {len(found)} columns “{title}”. Check --column.")
        return found[0]
