"""What an instructor decides about one student: an extension, or what becomes of a flagged row."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.grading import grade_class
from logitcourse.classroom.people import rows_of_people
from logitcourse.classroom.reports.extensions import NO_DEADLINE, change_extension, rows_of
from logitcourse.classroom.reports.publishing import publisher
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.reports.standings import Standings
from logitcourse.classroom.store.folder import ClassFolder, write_json


def extend(
    folder: ClassFolder, name: str, until: datetime | None, cancel: bool, say: Callable[[str], None]
) -> None:
    """Any grades are written again, and no notebook is graded."""
    with publisher(folder) as desk:
        if until and (due := desk.book.due) and until.astimezone(UTC) < due.replace(tzinfo=UTC):
            raise ClassroomError(f"That is before the class's own deadline, {due:%Y-%m-%d %H:%M} UTC.")
        standings = desk.standings()
        until = None if cancel else until or NO_DEADLINE
        say(change_extension(folder, name, until, standings.works, desk.settings.class_list))
        if standings.graded:
            desk.publish(say)


def settle(folder: ClassFolder, names: Sequence[str], said: list[str], say: Callable[[str], None]) -> None:
    """Accept each row as it stands. With `said`, whose work it is, settle only the doubts about that."""
    with publisher(folder) as desk:
        standings, settings = desk.standings(), desk.settings
        rows = [_row(name, standings) for name in names]
        if said and (rows[1:] or not rows[0].marks):
            raise ClassroomError("With --as, name one row, which has work in it.")
        for each in said:
            if settings.class_list.people and not settings.class_list.meant_by(each):
                raise ClassroomError(f"“{each}” is no one person on the roster or the sheet. Give their id.")
        for row in rows:
            if not said:
                _check_can_count(row, standings)
            row.accepted += [each.key for each in row.flags if not said or each.command == "settle --as"]
            decision = settings.decisions[row.student] = settings.decision(row.student, row.result.files)
            decision.update({"accepted": row.accepted, "as": said or decision["as"]})
        write_json(folder.decisions, settings.decisions)
        say(f"Settled, until the work or the reason changes: {', '.join(row.student for row in rows)}.")
        if not said or rows[0].result.typed_id:
            desk.publish(say)
            return
    # A notebook with no id is graded on the numbers of whoever it belongs to.
    grade_class(folder, only=[rows[0].student], retry=False, say=say)


def _row(name: str, standings: Standings) -> Standing:
    rows = rows_of(name, standings.rows, standings.settings.class_list)
    if not rows:
        raise ClassroomError(
            f"The grades have no row for “{name}”. If they handed in nothing, grade with --roster first."
        )
    if rows[1:]:
        raise ClassroomError(f"“{name}” may be {' or '.join(each.student for each in rows)}. Say which.")
    if rows[0] in standings.works and not rows[0].marks:
        raise ClassroomError(f"The work of {name} has not been graded with this key. Run `grade` first.")
    return rows[0]


def _check_can_count(row: Standing, standings: Standings) -> None:
    if not row.raised:
        raise ClassroomError(f"{row.student} is not under attention, so there is nothing to settle.")
    theirs = rows_of_people(row.identity.people)
    for other in standings.works:
        is_chosen = other is not row and not any(each.code == "same-person" for each in other.flags)
        if is_chosen and theirs & rows_of_people(other.identity.people):
            raise ClassroomError(
                f"{other.student} is accepted for the same person. If {row.student} should count instead, "
                f"delete {standings.folder.submitted(other.student)}. If it is someone else's, give --as."
            )
