"""People type into the CSV files in grades/. A copy of what we wrote shows that, so nothing is lost."""

from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.reports.marks_file import Typed
from logitcourse.classroom.tables import as_typed, id_key, number, points_in, read_table, squash
from logitcourse.files.writing import next_number, write


def _as_written(path: Path) -> Path:
    return path.parents[1] / "records" / ".as-written" / path.name


def is_edited(path: Path) -> bool:
    """Or may be: release 2 kept no copy."""
    copy = _as_written(path)
    return path.exists() and not (copy.exists() and copy.read_bytes() == path.read_bytes())


def rewrite(path: Path, text: str | None) -> list[str]:
    """With no text, the file goes. Says where an edited one is kept."""
    said, copy = [], _as_written(path)
    if is_edited(path) and path.read_bytes() != (text or "").encode("utf-8", "replace"):
        kept = next_number(path.parent / "edited") / path.name
        write(kept, path.read_bytes())
        how = "was changed by hand" if copy.exists() else "may have been changed by hand"
        said.append(f"{path.name} {how}, and has been written again. The earlier one is kept as {kept}.")
    copy.unlink(missing_ok=True)  # if we are stopped now, no score of ours can pass for a typed one
    if text is None:
        path.unlink(missing_ok=True)
    else:
        write(path, text)
        write(copy, text)
    return said


def typed_in_grades(path: Path, questions: list[str]) -> list[Typed]:
    """The file may have been open since an earlier run, so what differs is flagged, and never taken."""
    if not (is_edited(path) and _as_written(path).exists()):
        return []
    titles = {squash(f"q{k}_{name}"): name for k, name in enumerate(questions, start=1)}
    typed = sorted(_scores(path, titles) - _scores(_as_written(path), titles))
    # The whole score is flagged, on the first question, only if no question's score explains it.
    explained = {student for student, question, _ in typed if question}
    found = []
    for student, question, cell in typed:
        if question or student not in explained:
            text = f"{cell} for {question or 'the score'}"
            found.append(Typed(path.name, student, question or questions[0], text, refused="typed-mark"))
    return found


def _scores(path: Path, titles: dict[str, str]) -> set[tuple[str, str, str]]:
    """Each student, question and score, however a spreadsheet spells them. The whole score has no name."""
    try:
        table = read_table(path, lambda table: "student" in table.titles, "")
    except ClassroomError:  # it is kept all the same
        return set()
    return {
        (id_key(as_typed(student)), question, number(points_in(cell)) or cell)
        for row in table.body
        for student in table.cells(row, ["student"])
        for title, question in (titles | {"score": ""}).items()
        for cell in table.cells(row, [title])
    }
