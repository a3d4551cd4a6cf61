"""The notebook format: what each cell is for, the id line, the test cells and the solution markers.

Released notebooks and class folders hold this format, so what is written here must stay readable.
"""

from __future__ import annotations

import ast
import base64
import json
import re
import zlib
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # a student's kernel imports this module, and should not wait for nbformat
    from nbformat import NotebookNode

    from logitcourse.checking.forms import Form

    Forms = dict[str, Form | None]  # by question; None for a written answer

Role = Literal["id", "setup", "answer", "written", "test", "prose", "own", "aid"]

ID_CELL = "student-id"
ID_NAME = "STUDENT_ID"
BLANK_ID_LINE = 'STUDENT_ID = ""'
# The id line as a student may have retyped it. The group is what stands after the equals sign.
ANY_ID_LINE = re.compile(r"^[ \t]*STUDENT_ID[ \t]*(?::[ \t]*\w+[ \t]*)?=(?!=)(.{0,300})", re.MULTILINE)

# The groups are the markers' indentation and the solution between them.
SOLUTION = re.compile(
    r"^( *)### BEGIN SOLUTION\s*?\n(.*?)^ *### END SOLUTION[ \t]*$", re.MULTILINE | re.DOTALL
)
WRITTEN_STUB = "YOUR ANSWER HERE"

# Cells that aid the student. They are no part of the work, and the grader does not run them.
INSTALL_CELL, FORMS_CELL, READY_CELL = "install", "forms", "ready"
INSTALL_LINE = "# Installs the course's package, where it is missing."

_DRAW = re.compile(r"""\bDraw\(\s*["']([^"'\n]{1,200})""")
_FORMS_CALL = re.compile(r'^homework\.expect_answers\("(.*)"\)', re.MULTILINE)
_READY_CALL = re.compile(r"^homework\.ready\(", re.MULTILINE)
_TEST_SUFFIX = "-test"
_OWN_PREFIX = "own-"
_TEST_CALL = re.compile(r"""^(?:homework\.)?(?:record\(\s*|judge\([^,]{1,500},\s*)["'](\w+)["']""", re.M)


def role(cell: NotebookNode) -> Role:
    """What a cell of an assignment is for. An "own" cell is one that the student added."""
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("solution") or "question" in cell.metadata:
        return "written" if marks.get("grade") else "answer"
    if marks.get("grade"):
        return "test"
    if cell.get("id", "").startswith(_OWN_PREFIX):
        return "own"
    if cell.cell_type != "code":
        return "prose"
    if cell.source.startswith(INSTALL_LINE) or asks_if_ready(cell.source) or name_of(cell) == FORMS_CELL:
        return "aid"
    return "id" if ANY_ID_LINE.match(cell.source.lstrip()) else "setup"


def name_of(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id", "")


def named(notebook: NotebookNode, name: str) -> NotebookNode:
    return next(cell for cell in notebook.cells if name_of(cell) == name)


def answer_sources(notebook: NotebookNode) -> dict[str, str]:
    """The text of each answer's cell, computed or written, by question."""
    return {name_of(cell): cell.source for cell in notebook.cells if role(cell) in ("answer", "written")}


def give_role(cell: NotebookNode, kind: Role, name: str, points: float = 0) -> None:
    """Mark the cell as nbgrader expects. The points go on a test, or on a written answer."""
    marks = {
        "schema_version": 3,
        "grade_id": name,
        "solution": kind in ("answer", "written"),
        "locked": kind in ("setup", "test"),
        "task": False,
        "grade": kind in ("test", "written"),
    }
    cell.id = name
    cell.metadata["nbgrader"] = marks | ({"points": points} if marks["grade"] else {})
    if kind != "setup" and cell.cell_type == "code":
        let_fail(cell)


def let_fail(cell: NotebookNode) -> None:
    """Run All then goes on past an error in this cell, to save the other answers and reach the last cell."""
    cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})


def own_name(position: int) -> str:
    return f"{_OWN_PREFIX}{position}"


def with_id(source: str, student_id: str) -> str:
    """The id cell's text, with this id typed in."""
    quoted = json.dumps(student_id, ensure_ascii=False)
    return ANY_ID_LINE.sub(lambda _: f"STUDENT_ID = {quoted}", source, count=1)


def without_markers(source: str) -> str:
    """A cell with its solution, as a student would have typed it."""
    return SOLUTION.sub(lambda match: match[2].removesuffix("\n"), source)


def name_of_test(question: str) -> str:
    return question + _TEST_SUFFIX


def question_of(cell_name: str) -> str:
    """The question that a test cell, or a written answer, of this name belongs to."""
    return cell_name.removesuffix(_TEST_SUFFIX)


def source_of_test(question: str, assignment: str) -> str:
    """The visible line records the answer. The hidden one judges it, in a plain nbgrader course."""
    return "\n".join(
        [
            "from logitcourse import homework",
            "",
            f'homework.record("{question}", {question})',
            "### BEGIN HIDDEN TESTS",
            f'homework.judge({assignment!r}, "{question}")',
            "### END HIDDEN TESTS",
        ]
    )


def source_of_forms(forms: Forms) -> str:
    """The line that tells a student's kernel what is asked. It is packed, as it is not for reading."""
    packed = base64.b64encode(zlib.compress(json.dumps(forms).encode())).decode()
    return f'homework.expect_answers("{packed}")'


def without_forms(source: str) -> str:
    """A cell as its author wrote it: without that line, and the comment above it."""
    return re.sub(rf"^#.*\n{_FORMS_CALL.pattern}\n*", "", source, flags=re.MULTILINE)


def unpack_forms(packed: str) -> Forms:
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def forms_of(notebook: NotebookNode) -> Forms:
    """The forms that a released notebook states. Before 0.3.0, each test cell stated its own."""
    forms: Forms = {}
    for cell in notebook.cells:
        if call := _FORMS_CALL.search(cell.source):
            return unpack_forms(call[1])
        if role(cell) == "test":
            keywords = (node for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.keyword))
            stated = next(keyword.value for keyword in keywords if keyword.arg == "form")
            forms[question_of(name_of(cell))] = ast.literal_eval(stated)
    return forms


def restate_form(notebook: NotebookNode, question: str, form: Form) -> None:
    """Give a question another form, in the place where the notebook states it."""
    forms, test = forms_of(notebook), named(notebook, name_of_test(question))
    test.source = test.source.replace(f"form={forms[question]!r}", f"form={form!r}")
    for cell in notebook.cells:
        cell.source = _FORMS_CALL.sub(source_of_forms(forms | {question: form}), cell.source)


def question_tested_by(code: str) -> str | None:
    """The question whose test cell this code comes from, whatever became of the cell's metadata."""
    call = _TEST_CALL.search(code)
    return call[1] if call else None


def source_of_ready(questions: list[str]) -> str:
    """The notebook's last cell. `questions` are those with a test cell."""
    names = ", ".join(map(json.dumps, questions))
    heading = "# Run this last. It says whether your notebook is ready to hand in."
    return f"{heading}\nfrom logitcourse import homework\n\nhomework.ready([{names}])"


def asks_if_ready(code: str) -> bool:
    return bool(_READY_CALL.search(code))


def draws(code: str) -> list[str]:
    """The names under which this code draws a student's numbers: an assignment's, then its edition."""
    return _DRAW.findall(code)


def is_practice(drawn_under: str) -> bool:
    return drawn_under.endswith(" practice")
