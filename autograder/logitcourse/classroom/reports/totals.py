"""The term so far: a row for each student and a column for each assignment, from the published grades."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.reports.student_status import TO_MARK
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.identity import identify
from logitcourse.classroom.roster.people import Person
from logitcourse.classroom.roster.tables import id_key, number, read_table, spreadsheet
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.settings import remembered_lists
from logitcourse.classroom.store.submissions import Receipt
from logitcourse.writing import write


@dataclass
class Published:
    assignment: str
    student: str  # its row in the assignment's grades
    name: str
    typed_id: str
    score: float | None  # None unless it is finished
    remark: str
    receipt: Receipt


@dataclass
class Row:
    person: Person
    works: list[Published] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write_totals(folder: ClassFolder) -> str:
    """Says what was written. Trouble with another assignment's files does not stop this one's grades."""
    keys = sorted(folder.key.parent.glob("*.py"))
    folders = [each for key in keys if (each := ClassFolder(folder.course, key.stem)).grades.is_file()]
    if any(each.name.casefold() == folder.totals.stem for each in folders):
        return "There are no totals, since an assignment has that name."
    try:
        rows = _rows(folders)
    except ClassroomError as error:
        folder.totals.unlink(missing_ok=True)
        return f"There are no totals: {error}"
    names = [each.name for each in folders]
    header = ["student", "name", *names, "total", "note"]
    write(folder.totals, spreadsheet([header, *(_cells(row, names) for row in rows)]))
    return f"Totals:   {folder.totals}"


def _rows(folders: list[ClassFolder]) -> list[Row]:
    """`identify` places each work among everyone whom the roster or any sheet lists."""
    listed, sheets = remembered_lists(folders)
    for sheet in sheets:
        # A participant's number, and a group, hold for one assignment only.
        lasting = [replace(each, platform_ids=_on_canvas(each.platform_ids), group="") for each in sheet]
        listed, _ = _joined(listed, [each for each in lasting if each.own_id or each.name])
    rows: dict[Hashable, Row] = {each.on_roster: Row(each) for each in listed}

    unlisted: list[Person] = []
    for folder, sheet in zip(folders, sheets, strict=True):
        class_list, strays = ClassList(listed, sheet), []
        for work in _published(folder):
            identity = identify(work.receipt.sender(work.student), work.typed_id, class_list)
            known = [each for each in identity.people + identity.others if each.on_roster is not None]
            if identity.certain and identity.people[0] in known:
                for each in identity.people:
                    rows.setdefault(each.on_roster, Row(each)).works.append(work)
            elif known:
                rows[work.assignment, work.student] = Row(Person(work.name, own_id=work.student), [work])
                rows[work.assignment, work.student].notes.append("It is not certain whose work this is.")
                for at in dict.fromkeys(each.on_roster for each in known):
                    rows[at].notes.append(f"{work.assignment}: “{work.student}” may be theirs.")
            else:
                strays.append(work)
        # Of those on no list, their own work is all that is known.
        unlisted, places = _joined(unlisted, [_sender(work) for work in strays])
        for work, at in zip(strays, places, strict=True):
            rows.setdefault(("unlisted", at), Row(unlisted[at])).works.append(work)
    expected = [row for row in rows.values() if row.person.own_id and not row.person.is_test_student]
    return list({id(row): row for row in expected + [row for row in rows.values() if row.works]}.values())


def _joined(known: Sequence[Person], more: list[Person]) -> tuple[list[Person], list[int]]:
    """Both lists as one, with a person once only if the lists leave no doubt; and where `more` went."""
    more = [replace(each, on_roster=None, on_sheet=at) for at, each in enumerate(more)]
    people = ClassList(known, more).people if more else known
    places = {each.on_sheet: at for at, each in enumerate(people)}
    numbered = [replace(each, on_roster=at, on_sheet=None) for at, each in enumerate(people)]
    return numbered, [places[at] for at in range(len(more))]


def _sender(work: Published) -> Person:
    """With no typed id, only a folder's name counts as one. Anybody may call a file “homework”."""
    receipt = work.receipt
    is_named = not (receipt.platform or receipt.loose)
    own_id = work.typed_id or (work.student if is_named else f"{work.student} in {work.assignment}")
    name = receipt.name if receipt.platform or not is_named else work.student
    sender = receipt.sender(work.student)
    ids = {} if sender.is_anonymous else _on_canvas({receipt.platform: id_key(receipt.platform_id)})
    return Person(work.name or name, {"studentid": own_id}, ids, own_id=own_id)


def _on_canvas(platform_ids: dict[str, str]) -> dict[str, str]:
    return {platform: each for platform, each in platform_ids.items() if platform == "Canvas"}


def _published(folder: ClassFolder) -> list[Published]:
    titles = ["student", "score", "status", "note", "name", "studentid"]
    again = f"Grade {folder.name} again."
    table = read_table(folder.grades, lambda table: len(table.columns(titles)) == len(titles), again)
    columns, handed_in, works = table.columns(titles), set(folder.students()), []
    for row in table.body:
        student, score, status, note, name, typed_id = (re.sub(r"^'(?=[=+@-])", "", row[k]) for k in columns)
        if student not in handed_in:
            continue
        if not re.fullmatch(r"(-?\d+([.,]\d+)?)?", score):
            raise ClassroomError(f"{folder.grades} has the score “{score}”. {again}")
        waits = status == "needs-marking" or TO_MARK in note
        remark = "to mark" if waits else "not graded" if not score else "" if status == "graded" else status
        final = float(score.replace(",", ".")) if score and not waits else None
        works.append(
            Published(folder.name, student, name, typed_id, final, remark, Receipt.read(folder, student))
        )
    return works


def _cells(row: Row, assignments: list[str]) -> list[str]:
    """A score that is missing or unfinished is empty, and so is any total that it is part of."""
    works = defaultdict(list)
    for work in row.works:
        works[work.assignment].append(work)
    scores, notes = [], []
    for name in assignments:
        found = works[name]
        scores.append(found[0].score if len(found) == 1 else None)
        remark = "no work" if not found else "several submissions" if found[1:] else found[0].remark
        notes += [f"{name}: {remark}."] if remark else []
    finished = [score for score in scores if score is not None]
    total = sum(finished) if len(finished) == len(scores) else None
    who = row.person.own_id or row.works[0].student
    return [who, row.person.name, *map(number, [*scores, total]), " ".join(row.notes + notes)]
