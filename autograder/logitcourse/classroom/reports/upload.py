"""The platform's grade sheet, filled in. No grade that a person entered on the platform is undone."""

from logitcourse.classroom.reports.student_status import Standing
from logitcourse.classroom.roster.sheets import Sheet
from logitcourse.classroom.roster.tables import number
from logitcourse.classroom.store.folder import ClassFolder, read_json, write_json
from logitcourse.writing import write


def write_upload(
    folder: ClassFolder, sheet: Sheet | None, standings: list[Standing], max_score: float
) -> list[str]:
    """Says what was written. Only finished scores go in: a student would take any other for their grade."""
    if sheet is None:
        folder.filled_sheet.unlink(missing_ok=True)  # its scores would grow stale
        return []
    history, column = read_json(folder.uploaded), sheet.table.header[sheet.column]
    for standing in standings:
        if standing.score is not None and not standing.to_mark:
            grade, remark = sheet.grade_for(standing.score, max_score)
            remarks = [remark, *_enter(sheet, standing, grade, history.setdefault(column, {}))]
            standing.notes += filter(None, dict.fromkeys(remarks))
    write_json(folder.uploaded, history)
    write(folder.filled_sheet, sheet.text())
    scores = f"{len(sheet.entered)} scores in “{column}”, out of {number(sheet.out_of or max_score)}"
    return [f"For {sheet.platform}: {folder.filled_sheet} ({scores})", f"  {sheet.advice}"]


def _enter(sheet: Sheet, standing: Standing, grade: str, history: dict[str, list[str]]) -> list[str]:
    """`history` has what each cell held when we first had a score for it, then every score that we gave it.

    Anything else in a later sheet was entered on the platform.
    """
    remarks = [] if standing.on_sheet else ["The score is not in the upload."]
    for person in standing.on_sheet:
        held = sheet.grade_of(person)
        if not sheet.is_open(person):
            remarks.append(f"{sheet.platform}'s “{held}” stays.")
            continue
        first, *ours = known = history.setdefault(person.platform_ids[sheet.platform], [held])
        if held not in ("", grade, *known):
            standing.flags.append(
                f"{sheet.platform} has {held} for {person}, which was entered there, so it stays. "
                f"To upload {grade} instead, empty that cell of the sheet."
            )
            continue
        if held == first and held not in ("", grade):
            remarks.append(f"The upload replaces the sheet's {held}.")
        if grade not in ours:
            known.append(grade)
        sheet.enter(person, grade)
    return remarks
