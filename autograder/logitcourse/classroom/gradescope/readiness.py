"""What a student is told at once. Nothing here sees a mark, so nothing can tell right from wrong."""

from collections.abc import Mapping, Sequence

from logitcourse.checking.forms import Form, complaint
from logitcourse.checking.plain import is_blank
from logitcourse.classroom.flags import Flag
from logitcourse.classroom.people import Person
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.submission.choosing import has_two_values
from logitcourse.submission.findings import Findings

READY = "Your notebook is ready. Every answer was read."
NOT_READY = "Your notebook is not ready. Put right what is listed below, and upload it again."
CHECK_THE_ID = "Every answer was read, but Gradescope cannot confirm your id. See below."
NOT_GRADED = f"NOT GRADED, in whole or in part: what could not be read has no points so far. {NOT_READY}"


def readiness(found: Findings, forms: Mapping[str, Form], users: Sequence[Person]) -> tuple[str, list[str]]:
    """A headline, and what to put right."""
    about_the_id, others = _id_troubles(found.student_id, users), _troubles(found, forms)
    if found.pending:
        headline = NOT_GRADED
    elif not (about_the_id or others):
        headline = READY
    elif found.student_id and not others and not all("sid" in user.ids for user in users):
        headline = CHECK_THE_ID  # it may be a student number that Gradescope's roster lacks
    else:
        headline = NOT_READY
    return headline, about_the_id + others


def _troubles(found: Findings, forms: Mapping[str, Form]) -> list[str]:
    """What could cost the student points, however good their work is."""
    lines = [f"{name} has no current saved answer: {Flag.of(why)}." for name, why in found.pending.items()]
    if lines:
        lines.append("Restart the kernel, run all cells, and save the notebook with its outputs.")
    errors = {name: each.counted.error for name, each in found.evidence.items() if each.counted}
    lines += [f"{name} has no value. {error}" for name, error in errors.items() if error]
    for name, answer in found.answers.items():
        if unreadable := complaint(answer, forms[name]):
            lines.append(f"{name} is blank." if is_blank(answer) else f"{name} is unreadable. {unreadable}")
        elif name in found.to_run or has_two_values(found.evidence[name]):
            lines.append(f"{name} is given two values. Keep only your answer under that name.")
    for name, text in found.written.items():
        if not text.strip():
            lines.append(f"{name} is blank. A written answer belongs in the cell that was left for it.")
    return lines + [str(Flag.of(doubt)) for doubt in found.doubts]


def _id_troubles(typed_id: str | None, users: Sequence[Person]) -> list[str]:
    """The id may be that of any member of a group."""
    if not typed_id:
        return ["STUDENT_ID is blank. Type your id, and run all cells again."]
    if not users or ClassList(users).with_id(typed_id):
        return []
    known = " or ".join(each for user in users for each in user.ids.values())
    return [
        f"The notebook has the id “{typed_id}”, but Gradescope has this submission from {known}. "
        "If that id is not yours, type your own and run all cells again: your numbers will change. "
        "A group types the id of the member who uploads. If it is yours, tell your instructor."
    ]
