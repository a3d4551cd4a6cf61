"""Write what people read: the grades, the platform's sheet, each student's feedback and the report."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime

from logitcourse.classroom.reports.extensions import deadlines
from logitcourse.classroom.reports.lateness import UNKNOWN_IN_MOODLE, add_lateness
from logitcourse.classroom.reports.pages import feedback_page, report_page
from logitcourse.classroom.reports.returning import write_page, write_zip
from logitcourse.classroom.reports.student_status import Standing, absent, add_score, flag_shared, whose
from logitcourse.classroom.reports.totals import write_totals
from logitcourse.classroom.reports.upload import write_upload
from logitcourse.classroom.roster.tables import number, spreadsheet
from logitcourse.classroom.store.folder import ClassFolder, read_json
from logitcourse.classroom.store.gradebook import Book
from logitcourse.classroom.store.results import Result
from logitcourse.classroom.store.settings import Settings
from logitcourse.classroom.store.submissions import (
    EXCHANGE_FILES,
    Receipt,
    exchange_files,
    filed,
    keep_copy,
)
from logitcourse.digests import digest
from logitcourse.writing import replacing, write

COLUMNS = ["student", "score", "max_score", "status", "note", "name", "student_id", "late", "penalty"]


def publish(
    folder: ClassFolder,
    book: Book,
    settings: Settings,
    marking: str,
    say: Callable[[str], None],
    just_read: Collection[str] = (),
) -> None:
    """`marking` is the digest of today's key. The files of those `just_read` are known to be as graded."""
    students, just_read = folder.students(), set(just_read)
    worksheet = (
        digest(settings.sheet.text()) if settings.sheet and settings.sheet.platform == "Moodle" else ""
    )
    graded, entered_names = {}, book.names()
    for student, result, marks in book.marks(students):
        same_files = student in just_read or result.files == filed(folder, student).digest()
        if same_files and result.marking in (marking, ""):  # a failure of ours has no marking
            standing = whose(folder, student, result.typed_id, settings.class_list)
            standing.name = entered_names.get(student) or standing.name
            add_score(standing, result, marks)
            graded[student] = standing
    extended, unused = deadlines(folder, list(graded.values()), settings.class_list)
    for student, result, _ in book.marks(list(graded)):  # again, so that no class's answers are held
        _publish_student(folder, book, settings, worksheet, graded[student], result, extended.get(student))
    book.record_lateness({student: (each.handed_in, each.penalty) for student, each in graded.items()})

    standings = [graded.get(student) or _not_graded(folder, settings, student) for student in students]
    flag_shared(standings)
    upload = write_upload(folder, settings.sheet, standings, sum(book.points.values()))
    standings += absent(standings, settings.class_list)
    skipped = read_json(folder.skipped).get("skipped", [])
    write(folder.grades, _grades(standings, book.points))
    with replacing(folder.report) as partial, partial.open("wb") as file:
        for piece in report_page(folder, standings, book.points, skipped):
            file.write(piece.encode("utf-8", "replace"))

    counts = Counter(standing.status for standing in standings)
    lines = [
        "",
        f"{counts['graded']} graded, {counts['needs-marking']} to mark, {counts['attention']} for attention.",
    ]
    lines += [f"  {standing.student}: {' '.join(standing.flags)}" for standing in standings if standing.flags]
    lines += [f"  Left out {reason}" for reason in skipped]
    lines += [f"  {remark}" for remark in unused]
    if any(UNKNOWN_IN_MOODLE in standing.notes for standing in standings):
        lines += [UNKNOWN_IN_MOODLE]
    if penalised := sum(bool(standing.penalty) for standing in standings):
        lines += [f"{penalised} lost points for lateness. Formgrader shows their scores before that."]
    lines += [f"Grades:   {folder.grades}", f"Report:   {folder.report}", write_totals(folder)]
    lines += [f"Feedback: {folder.root / folder.course.feedback_directory}", *upload]
    lines += write_zip(folder, standings, settings.sheet)
    for line in lines:
        say("".join(sign if sign.isprintable() else " " for sign in line))  # no student steers the terminal


def _not_graded(folder: ClassFolder, settings: Settings, student: str) -> Standing:
    standing = whose(folder, student, "", settings.class_list)
    standing.flags = ["The latest work has not been graded yet with the present key."]
    return standing


def _publish_student(
    folder: ClassFolder,
    book: Book,
    settings: Settings,
    worksheet: str,
    standing: Standing,
    result: Result,
    extended_to: datetime | None,
) -> None:
    student, receipt = standing.student, standing.receipt
    exchanged = _guard_repair(folder, student, receipt, result)
    add_lateness(standing, extended_to, exchanged, folder, book, settings)

    standing.notes += [receipt.note] if receipt.note else []
    if receipt.was_collected_over(exchanged, result.files):
        # With no time on the work that was filed, nothing says which of the two is the later.
        (standing.notes if receipt.timestamp else standing.flags).append(
            "Collect replaced the work that you filed. To bring that back, grade it again; "
            f"there is a copy in records/{folder.name}/copies/."
        )
    if worksheet and receipt.platform == "Moodle":
        if worksheet == receipt.older_sheet:
            remarks = standing.flags if settings.late_penalty else standing.notes
            remarks.append("The worksheet is older than this resubmission, which may be late.")
        replace(receipt, sheet=worksheet).save(folder, student)

    write_page(folder, student, feedback_page(folder.name, standing, result), exchanged)
    for name in EXCHANGE_FILES:
        if name in exchanged:
            write(folder.autograded(student) / name, exchanged[name])
        else:
            (folder.autograded(student) / name).unlink(missing_ok=True)


def _guard_repair(folder: ClassFolder, student: str, receipt: Receipt, result: Result) -> dict[str, bytes]:
    """Keep a copy of work that was put in submitted/ by hand or by Collect. Gives the exchange's files."""
    home = folder.submitted(student)
    exchanged = exchange_files(home)
    if not receipt.platform and not folder.copy(student, result.files).exists():
        if not exchanged:  # whoever put the right file there alone did not mean to change its time
            exchanged = exchange_files(folder.autograded(student))
            for name, data in exchanged.items():
                write(home / name, data)
        keep_copy(folder, student, filed(folder, student))
    return exchanged


def _grades(standings: list[Standing], points: dict[str, float]) -> str:
    rows = [COLUMNS + [f"q{k}_{question}" for k, question in enumerate(points, start=1)]]
    for each in standings:
        row = [each.student, number(each.score), number(sum(points.values())), each.status, each.note]
        row += [each.name, each.typed_id, "yes" if each.late else "no", number(each.penalty)]
        rows.append(row + [number(each.marks[name].score if each.marks else None) for name in points])
    return spreadsheet(rows)
