"""Extensions are kept under the name that the instructor typed, since the work may not have come yet."""

from datetime import UTC, datetime

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.flags import flag
from logitcourse.classroom.intake.names import composed
from logitcourse.classroom.people import rows_of_people
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.classroom.store.gradebook import Book
from logitcourse.classroom.tables import id_key, squash

NO_DEADLINE = datetime.max


def rows_of(name: str, standings: list[Standing], class_list: ClassList) -> list[Standing]:
    """By a row's own name; or else through the class list; or else by what the work itself says."""
    if named := [each for each in standings if each.student == composed(name)]:
        return named
    if rows := rows_of_people(class_list.meant_by(name)):
        return [each for each in standings if rows & rows_of_people(each.identity.people)]
    by_id = [each for each in standings if id_key(name) in map(id_key, [each.result.typed_id, each.student])]
    return by_id or [each for each in standings if squash(each.name) == squash(name) != ""]


def add_extensions(book: Book, works: list[Standing], class_list: ClassList) -> list[str]:
    """Give each work its deadline. Says which extensions apply to none. The last that was given counts."""
    for each in works:
        each.due = book.due
        # nbgrader's own extension is a length of time. A platform's deadline is not known, so it is waived.
        if longer := book.extension(each.student):
            each.extended_to = book.due + longer if book.due and not each.receipt.platform else NO_DEADLINE
    unused = []
    for name, until in read_json(book.folder.extensions).items():
        meant = rows_of(name, works, class_list)
        unused += [] if meant else [f"No work has come that the extension for “{name}” applies to."]
        for each in meant:
            if meant[1:]:
                each.raised.append(flag("shared-extension", name=name))
            else:
                each.extended_to = datetime.fromisoformat(until) if until else NO_DEADLINE
    return unused


def change_extension(
    folder: ClassFolder, name: str, until: datetime | None, works: list[Standing], class_list: ClassList
) -> str:
    """With no `until`, it is cancelled. Says what was done."""

    def covers(name: str) -> set[object]:
        """One student may be named in several ways."""
        rows = [each.student for each in rows_of(name, works, class_list)]
        return {id_key(name), *class_list.meant_by(name), *(rows if len(rows) == 1 else [])}

    earlier = read_json(folder.extensions)
    extensions = {each: time for each, time in earlier.items() if covers(name).isdisjoint(covers(each))}
    if until is None and extensions == earlier:
        others = ", ".join(f"“{each}”" for each in extensions) or "nobody"
        raise ClassroomError(f"`extend` has given “{name}” no extension. It has given one to {others}.")
    said = f"“{name}” no longer has an extension on {folder.name}."
    if until:
        is_dated = until != NO_DEADLINE
        extensions[name] = until.astimezone(UTC).replace(tzinfo=None).isoformat() if is_dated else ""
        when = f"until {until.astimezone():%Y-%m-%d %H:%M %Z}" if is_dated else "with no deadline"
        said = f"{_checked(name, works, class_list)} has an extension on {folder.name}, {when}."
    write_json(folder.extensions, extensions)
    return said


def _checked(name: str, standings: list[Standing], class_list: ClassList) -> str:
    """Who is meant. A name that fits several people, or nobody on the class list, is refused."""
    works, people = [each.student for each in rows_of(name, standings, class_list)], class_list.meant_by(name)
    namesakes = [] if people or name in works else list(map(str, class_list.with_name(name)))
    if either := works if works[1:] else namesakes:
        raise ClassroomError(f"“{name}” may be {' or '.join(either)}. Say which, by an id or a row's name.")
    if class_list.people and not (works or people):
        raise ClassroomError(
            f"“{name}” is nobody on the roster or the grade sheet, and no row of the grades. "
            "Give their id or their whole name."
        )
    return "; ".join(works or map(str, people)) or f"Whoever hands in with the id or name “{name}”"
