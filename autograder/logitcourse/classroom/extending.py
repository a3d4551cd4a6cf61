"""Give one student, or one group, more time."""

from collections.abc import Callable
from datetime import UTC, datetime

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.grading import grade_class
from logitcourse.classroom.reports.extensions import meant_by, works_of
from logitcourse.classroom.reports.student_status import Standing, whose
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.tables import id_key
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.classroom.store.gradebook import open_book
from logitcourse.classroom.store.settings import Choices, settle


def extend(
    folder: ClassFolder, name: str, until: datetime | None, cancel: bool, say: Callable[[str], None]
) -> None:
    """With no `until`, the work is never late. If there are grades already, it grades again."""
    with folder.locked(), open_book(folder) as book:
        if until and book.due and until.astimezone(UTC) < book.due.replace(tzinfo=UTC):
            raise ClassroomError(f"That is before the class's own deadline, {book.due:%Y-%m-%d %H:%M} UTC.")
        class_list = settle(folder, Choices()).class_list
        typed = {student: result.typed_id for student, result, _ in book.marks(folder.students())}
        standings = [whose(folder, each, typed.get(each, ""), class_list) for each in folder.students()]

        def covers(name: str) -> set[object]:
            """One student may be named in several ways."""
            works = [each.student for each in works_of(name, standings, class_list)]
            return {id_key(name), *meant_by(name, class_list), *(works if len(works) == 1 else [])}

        earlier, meant = read_json(folder.extensions), covers(name)
        extensions = {each: time for each, time in earlier.items() if meant.isdisjoint(covers(each))}
        if cancel and extensions == earlier:
            others = ", ".join(f"“{each}”" for each in extensions) or "nobody"
            raise ClassroomError(f"`extend` has given “{name}” no extension. It has given one to {others}.")
        if cancel:
            said = f"“{name}” no longer has an extension on {folder.name}."
        else:
            extensions[name] = until.astimezone(UTC).replace(tzinfo=None).isoformat() if until else ""
            when = f"until {until.astimezone():%Y-%m-%d %H:%M %Z}" if until else "with no deadline"
            said = f"{_checked(name, standings, class_list)} has an extension on {folder.name}, {when}."
        write_json(folder.extensions, extensions)
    say(said)
    if folder.grades.exists() and standings:
        grade_class(folder, say=say)


def _checked(name: str, standings: list[Standing], class_list: ClassList) -> str:
    """Who is meant. A name that fits several people, or nobody on the class list, is refused."""
    works, people = works_of(name, standings, class_list), meant_by(name, class_list)
    is_a_row = any(each.student == name for each in works)
    namesakes = [] if people or is_a_row else class_list.with_name(name)
    if len(works) > 1 or len(namesakes) > 1:
        either = [each.student for each in works] if works[1:] else map(str, namesakes)
        raise ClassroomError(f"“{name}” may be {' or '.join(either)}. Say which, by an id or a row's name.")
    if works or people:
        return works[0].student if works else "; ".join(map(str, people))
    if class_list.people:
        raise ClassroomError(
            f"“{name}” is nobody on the roster or the grade sheet, and no row of the grades. "
            "Give their id or their whole name."
        )
    return f"Whoever hands in with the id or name “{name}”"
