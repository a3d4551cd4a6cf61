"""What each question asks, and what a student's own cells showed beside it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict

from logitcourse.assignment import SEED_NOTE, read_notebook
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.handouts import prose_above
from logitcourse.notebooks.cells import name_of, role, without_markers
from logitcourse.recording.records import words_in
from logitcourse.sandbox.outputs import pictures

# As in “**Question 3 (2 points).**”
LABEL = re.compile(r"^[#*_ ]*Question \d+\w?(?: *\([^)]*\))?[.:]?[*_]*[.:]? *", re.MULTILINE)
Shown = dict[str, str]  # a `figure`, as an address that holds its data, or `text`


@dataclass
class Asked:
    name: str
    number: int
    body: str  # Markdown, with any criteria and options
    model: str
    is_written: bool
    is_code: bool

    @property
    def words(self) -> str:
        return self.body.strip().partition("\n\n")[0]


def questions_of(folder: ClassFolder) -> dict[str, Asked]:
    """A question's text starts at its label. With none, it is the last cell of prose above the answer."""
    models, found = {name_of(cell): cell for cell in read_notebook(folder.source).cells}, dict[str, Asked]()
    for name, prose in prose_above(read_notebook(folder.released).cells).items():
        labels, cell = list(LABEL.finditer(above := "\n\n".join(prose))), models[name]
        text = above[labels[-1].end() :] if labels else prose[-1]
        model = re.sub(f"{SEED_NOTE}.*\n", "", without_markers(cell.source))
        kind = role(cell) == "written", cell.cell_type == "code"
        found[name] = Asked(name, len(found) + 1, text, model, *kind)
    return found


def outputs_of(folder: ClassFolder, student: str, only_figures: bool = False) -> dict[str, list[Shown]]:
    """By question. A student's own cell belongs to the answer above it, unless prose stands between."""
    copy = folder.autograded(student) / folder.notebook_name
    data = copy.read_bytes() if copy.exists() else b""
    if not data or (only_figures and b'"image/' not in data):
        return {}
    shown, waiting, question = defaultdict[str, list[Shown]](list), list[Shown](), ""
    for cell in from_dict(json.loads(data)).cells:
        if role(cell) in ("prose", "answer", "written"):
            question = "" if role(cell) == "prose" else name_of(cell)
        if role(cell) in ("own", "answer", "written"):
            waiting += [each for each in _shown_by(cell) if "figure" in each or not only_figures]
        if question:
            shown[question] += waiting
            waiting = []
    if shown:
        shown[list(shown)[-1]] += waiting
    return shown


def _shown_by(cell: NotebookNode) -> Iterator[Shown]:
    outputs = [each.get("data", {"text/plain": each.get("text")}) for each in cell.get("outputs", [])]
    if role(cell) == "own":  # its code may change the answer above it
        yield {"text": cell.source}
    for bundle in [*outputs, *cell.get("attachments", {}).values()]:
        text = bundle.get("text/plain") or ""
        if figures := [f"data:{kind};base64,{data}" for kind, data in pictures(bundle).items()]:
            yield {"figure": figures[0]}
        elif not words_in(text):  # which would be a saved answer
            yield {"text": text}
