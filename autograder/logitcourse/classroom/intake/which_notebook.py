"""Of the files that one student handed in, the notebook that counts."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from logitcourse.classroom.intake.files import Contents, is_notebook, may_hold_work
from logitcourse.notebooks.cells import ANY_ID_LINE, draws, name_of, role
from logitcourse.submission.findings import CannotGrade
from logitcourse.submission.reading import read_submission

NOTEBOOK_START = re.compile(rb'\W{1,50}"(cells|nbformat|metadata)"')
OTHER, LIKELY, OTHER_EDITION, CERTAIN = range(4)


@dataclass
class Chosen:
    notebook: NotebookNode
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def choose(contents: Contents, released: NotebookNode, assignment: str) -> Chosen:
    """The one notebook that is this assignment. Copies of it, and other notebooks, do no harm."""
    files = contents.files
    paths = [path for path in files if is_notebook(path)]
    paths = paths or [path for path in files if NOTEBOOK_START.match(files[path])]  # under any name
    paths = [path for path in paths if files[path]] or paths  # editors leave empty ones behind
    notebooks, damaged = {}, {}
    for path in paths:
        try:
            notebooks[path] = read_submission(files[path])
        except CannotGrade as error:
            damaged[path] = f"{path}: {error}"
    likeness = {path: _likeness(notebook, released) for path, notebook in notebooks.items()}
    # Of two copies, the one with more saved answers comes last, and stays.
    by_saved = sorted(notebooks, key=lambda path: len(notebooks[path].metadata.records))
    versions = {_sources(notebooks[path]): path for path in by_saved if likeness[path] != OTHER}
    worked = [path for path in versions.values() if _holds_work(notebooks[path], released)]
    if not worked and damaged:  # the work may be in there
        raise CannotGrade(" ".join(damaged.values()))
    left_out = {path: f"{path} was left out: {why}." for path, why in contents.refused.items()}
    if not versions:
        found = "work on something else" if paths else ", ".join(list(files)[:10]) or "nothing"
        missing = f"There is no notebook of {assignment}. Found: {found}."
        raise CannotGrade(" ".join([missing, *left_out.values()]))
    candidates = worked or [max(versions.values(), key=lambda path: len(_code(notebooks[path])))]
    closest = max(likeness[path] for path in candidates)
    best = [path for path in candidates if likeness[path] == closest]
    if len(best) > 1:
        raise CannotGrade(
            f"There are {len(best)} different notebooks: {', '.join(best)}. Only one can count."
        )

    chosen = Chosen(notebooks[best[0]])
    for path, why in damaged.items():
        may_be_a_version = assignment.encode() in files[path] or assignment in path
        may_be_a_version &= not files[best[0]].startswith(files[path])  # a copy that was cut short
        (chosen.doubts if may_be_a_version else chosen.notes).append(f"{why} So {best[0]} was graded.")
    for path, remark in left_out.items():
        (chosen.doubts if may_hold_work(path) else chosen.notes).append(remark)
    return chosen


def _likeness(notebook: NotebookNode, released: NotebookNode) -> int:
    """A chapter or another assignment may share a few of the answers' names, so a few prove nothing."""
    drawn, ours = draws(code := _code(notebook)), draws(_code(released))
    if set(drawn) & set(ours):
        return CERTAIN
    if {name.partition(" ")[0] for name in drawn} & {name.partition(" ")[0] for name in ours}:
        return OTHER_EDITION
    if next(cell.source for cell in released.cells if role(cell) != "aid") in _sources(notebook):
        return CERTAIN  # it has the assignment's heading
    questions = {name_of(cell) for cell in released.cells if role(cell) == "answer"}
    named = questions.intersection(re.findall(r"\w+", code))
    return LIKELY if code and not drawn and 2 * len(named) >= len(questions) else OTHER


def _holds_work(notebook: NotebookNode, released: NotebookNode) -> bool:
    """Whether it is more than the handout with an id typed in."""
    handout = {ANY_ID_LINE.sub("", source).strip() for source in _sources(released)}
    return any(ANY_ID_LINE.sub("", source).strip() not in {"", *handout} for source in _sources(notebook))


def _code(notebook: NotebookNode) -> str:
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")


def _sources(notebook: NotebookNode) -> tuple[str, ...]:
    return tuple(cell.source for cell in notebook.cells)
