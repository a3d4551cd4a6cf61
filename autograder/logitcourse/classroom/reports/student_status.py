"""Where each student stands: score, lateness, status, and anything that needs the instructor."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.identity import MOST_NAMED, Identity, identify
from logitcourse.classroom.roster.people import Person
from logitcourse.classroom.roster.tables import id_key, number
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import Grade
from logitcourse.classroom.store.results import Answer, Result
from logitcourse.classroom.store.submissions import Receipt

TO_MARK = "To mark in formgrader"


@dataclass
class Standing:
    student: str
    name: str = ""
    typed_id: str = ""
    marks: dict[str, Grade] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)  # only the verdicts on those that are not right
    earned: float | None = None  # None if the work could not be graded
    handed_in: datetime | None = None
    late: bool = False
    penalty: float = 0
    flags: list[str] = field(default_factory=list)  # why the instructor should look
    notes: list[str] = field(default_factory=list)
    identity: Identity = field(default_factory=Identity)
    receipt: Receipt = field(default_factory=Receipt)

    @property
    def score(self) -> float | None:
        return None if self.earned is None else self.earned - self.penalty

    @property
    def to_mark(self) -> list[str]:
        return [name for name, mark in self.marks.items() if mark.needs_marking and self.earned is not None]

    @property
    def status(self) -> str:
        return "attention" if self.flags else "needs-marking" if self.to_mark else "graded"

    @property
    def note(self) -> str:
        marking = [f"{TO_MARK}: {', '.join(self.to_mark)}."] if self.to_mark else []
        return " ".join([*self.flags, *marking, *self.notes])

    @property
    def on_sheet(self) -> list[Person]:
        """Whose rows of the grade sheet are surely this work's."""
        sure = self.identity.people if self.identity.certain else []
        return [person for person in sure if person.on_sheet is not None]


def whose(folder: ClassFolder, student: str, typed_id: str, class_list: ClassList) -> Standing:
    """A standing that so far says only who the work is from."""
    receipt = Receipt.read(folder, student)
    identity = identify(receipt.sender(student), typed_id, class_list)
    names = "; ".join(person.name for person in identity.people if person.name)
    name = names or (receipt.name if receipt.platform else "")
    return Standing(student, name, typed_id, flags=[*identity.doubts], identity=identity, receipt=receipt)


def earned(result: Result, marks: dict[str, Grade]) -> float | None:
    """The score before any penalty. Work that could not be graded has none, until a person marks that."""
    written = {name for name, answer in result.answers.items() if answer.status == "written"}
    scores = [
        mark.score
        for name, mark in marks.items()
        if mark.score is not None or (mark.points and name not in written)
    ]
    return None if result.problem and (None in scores or not scores) else sum(score or 0 for score in scores)


def add_score(standing: Standing, result: Result, marks: dict[str, Grade]) -> None:
    standing.marks = marks
    standing.answers = {
        name: replace(answer, work="", value="")
        for name, answer in result.answers.items()
        if answer.status != "correct"
    }
    standing.earned = earned(result, marks)
    flags = [*result.doubts, *([result.problem] if standing.earned is None else [])]
    if result.is_blank and not any(mark.by_hand for mark in marks.values()):
        flags.append("Every answer is blank, so this may be the wrong file.")
    if not result.problem and not result.typed_id:
        flags.append(f"STUDENT_ID is blank, so it was graded on the numbers of “{result.numbers_id}”.")
    standing.flags[:0] = flags
    standing.notes += result.repairs
    standing.notes += [
        f"The mark of {number(mark.cut_from)} for {name} was cut to its new maximum, {number(mark.points)}."
        for name, mark in marks.items()
        if mark.cut_from is not None
    ]


def flag_shared(standings: list[Standing]) -> None:
    """Flag submissions that claim the same id or person. Neither goes in a row that both claim."""
    for standing, others in _sharing(standings, lambda each: {id_key(each.typed_id)} - {""}):
        standing.flags.append(f"The id “{standing.typed_id}” is also used by {others}.")
    for standing, others in _sharing(standings, lambda each: _rows(each.identity.people)):
        standing.flags.append(
            f"This seems to be from the same person as {others}. "
            "Delete the one that should not count from submitted/."
        )
        standing.identity.certain = False


def _sharing(
    standings: list[Standing], keys: Callable[[Standing], Iterable[Hashable]]
) -> list[tuple[Standing, str]]:
    claims = defaultdict(list)
    for standing in standings:
        for key in keys(standing):
            claims[key].append(standing.student)
    shared = []
    for standing in standings:
        rivals = {other for key in keys(standing) for other in claims[key][: MOST_NAMED + 1]}
        if others := sorted(rivals - {standing.student}):
            shared.append((standing, ", ".join(others[:MOST_NAMED])))
    return shared


def absent(standings: list[Standing], class_list: ClassList) -> list[Standing]:
    """Everyone on the roster who has no work, and any work that may be theirs after all."""
    present = _rows(person for standing in standings for person in standing.identity.people)
    mentions = defaultdict(list)
    for standing in standings:
        for row in _rows(standing.identity.others):
            mentions[row].append(standing.student)
    groups = ", ".join([each.student for each in standings if each.identity.may_be_a_group][:MOST_NAMED])
    nothing = "Nothing was handed in."
    if groups:
        nothing = f"Nothing came under their name. They may belong to a group, such as {groups}."
    taken = {standing.student for standing in standings}

    missing = []
    for person in class_list.people:
        if person.on_roster is not None and present.isdisjoint(person.rows) and not person.is_test_student:
            works = ", ".join(mentions["roster", person.on_roster][:MOST_NAMED])
            flag = f"No work is surely theirs, but see {works}." if works else nothing
            student = str(person) if person.own_id in taken else person.own_id
            missing.append(Standing(student, person.name, flags=[flag]))
    return missing


def _rows(people: Iterable[Person]) -> set[tuple[str, int]]:
    return {row for person in people for row in person.rows}
