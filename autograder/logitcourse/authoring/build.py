"""From a source in solutions/ to the notebook with its solutions, and on to the student's notebook."""

import ast
import re
import textwrap
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, LockCells

from logitcourse.assignment import NO_ID, SEED_NOTE, Assignment, Question, is_verify, key_of
from logitcourse.authoring import instructions
from logitcourse.authoring.chapter import cells_of
from logitcourse.chapters.catalogue import exercises
from logitcourse.chapters.keys import located, parsed
from logitcourse.chapters.source import Source, SourceError
from logitcourse.checking.choice import Choice
from logitcourse.checking.problem import Parts, Problem
from logitcourse.files.digests import digest
from logitcourse.files.paths import SOLUTIONS
from logitcourse.notebooks.cells import (
    BLANK_ID_LINE,
    FORMS_CELL,
    ID_CELL,
    READY_CELL,
    SOLUTION,
    forms_of,
    give_role,
    let_fail,
    name_of,
    name_of_test,
    question_of,
    restate_form,
    role,
    source_of_forms,
    source_of_ready,
    source_of_test,
    with_id,
)
from logitcourse.randomising.editions import PRACTICE, new_letters

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
OPTIONS = re.compile(r"<!-- options: (\S+) -->")
CHECKS_AN_ANSWER = re.compile(r"^(marker\.)?check\(", re.MULTILINE)
INSTRUCTIONS = "<!-- instructions -->"
BEFORE_THE_DRAW = re.compile(r"^(?=\w+ = homework\.Draw\()", re.MULTILINE)


def sources() -> list[Path]:
    return sorted(path for path in SOLUTIONS.glob("*.md") if path.name != "README.md")


def course_files() -> dict[str, str]:
    """The text of each notebook in course/, by file name. Of an assignment, that is its practice edition."""
    notebooks = {}
    for path in sources():
        if key_of(path).is_file():
            notebooks[f"practice-{path.stem.removeprefix('a')}.ipynb"] = practice_notebook(path)
        else:
            notebooks[f"{path.stem}.ipynb"] = student_notebook(source_notebook(path))
    for cell in (cell for notebook in notebooks.values() for cell in notebook.cells):
        if cell.cell_type == "code" and CHECKS_AN_ANSWER.search(cell.source):
            let_fail(cell)
    return {name: nbformat.writes(notebook) + "\n" for name, notebook in notebooks.items()}


def source_notebook(path: Path) -> NotebookNode:
    """The notebook with its solutions; for an assignment, as nbgrader wants it in source/."""
    if key_of(path).is_file():
        return graded_notebook(Assignment(path, key_of(path)))
    source = Source(path)
    _check_the_answer_cells(source)
    notebook = _notebook(cells_of(source))
    # A change to a key or a hint shows in no cell. This tells `build` to try the chapter again.
    notebook.metadata["logitcourse"] = {"source": digest(source.unmarked)[:10]}
    return notebook


def _check_the_answer_cells(source: Source) -> None:
    if source.spans and not source.number:
        raise SourceError(source.path, source.spans[0].blocks[0].line, "Only a chapter can have exercises.")
    for span in source.spans:
        if span.successor and span.successor not in exercises():
            raise SourceError(source.path, span.blocks[0].line, f"There is no exercise {span.successor}.")
        if not span.is_retired and not span.having("answer"):
            advice = 'This exercise needs its solution, in a cell that starts ```python question="name".'
            raise SourceError(source.path, span.blocks[0].line, advice)
        for cell in span.having("answer"):
            if not (solutions := SOLUTION.findall(cell.text)):
                advice = "Put the solution between the lines ### BEGIN SOLUTION and ### END SOLUTION."
                raise SourceError(source.path, cell.line, advice)
            parsed(source, cell)
            with located(source, cell.line):
                for _, solution in solutions:
                    _stub(solution)


def graded_notebook(assignment: Assignment) -> NotebookNode:
    """The cells with their nbgrader roles, a test cell after each computed answer, and the last cell."""
    questions = assignment.questions(NO_ID)
    cells, setups = [], 0
    for cell in _worded(assignment, questions, instructions.for_a_class(assignment, questions)):
        cells.append(cell)
        if role(cell) == "setup":
            setups += 1
            give_role(cell, "setup", f"setup-{setups}")
        elif role(cell) == "id":
            cell.id = ID_CELL
            cell.metadata.deletable = False
            let_fail(cell)
        elif name := cell.metadata.pop("question", None):
            points, problem = questions[name].points, questions[name].problem
            give_role(cell, "answer" if problem else "written", name, points)
            if problem:
                test = new_code_cell(source_of_test(name, assignment.address))
                give_role(test, "test", name_of_test(name), points)
                cells.append(test)
    _state_forms(cells, questions)
    computed = [name for name, asked in questions.items() if asked.problem]
    if computed and assignment.chosen and assignment.chosen.shuffle:
        first = next(cell for cell in cells if role(cell) == "answer")
        marker = "### BEGIN SOLUTION"
        first.source = first.source.replace(marker, f"{marker}\n{SEED_NOTE}{assignment.edition}", 1)
    ready = new_code_cell(source_of_ready(computed), id=READY_CELL, metadata={"deletable": False})
    return _notebook([*cells, ready])


def _state_forms(cells: list[NotebookNode], questions: dict[str, Question]) -> None:
    """Beside the draw, if there is one, since no student can skip that cell."""
    forms = {}
    for name, asked in questions.items():
        try:
            forms[name] = asked.problem.detailed_form() if asked.problem else None
        except TypeError as error:
            raise ValueError(f"Question {name}: {error}") from error
    lines = f"{instructions.ABOVE_THE_FORMS}\n{source_of_forms(forms)}"
    for cell in cells:
        if role(cell) == "setup" and not is_verify(cell) and BEFORE_THE_DRAW.search(cell.source):
            cell.source = BEFORE_THE_DRAW.sub(f"{lines}\n\n", cell.source, count=1)
            return
    own_cell = new_code_cell(f"from logitcourse import homework\n\n{lines}", id=FORMS_CELL)
    cells.insert([name_of(cell) for cell in cells].index(ID_CELL) + 1, own_cell)


def follow_the_key(source: NotebookNode, questions: dict[str, Question]) -> None:
    """Bring a source notebook's points, and the forms of its answers, into line with a corrected key."""
    stated = forms_of(source)
    for cell in source.cells:
        name = question_of(name_of(cell))
        asked = questions.get(name)
        if asked and role(cell) in ("test", "written"):
            cell.metadata.nbgrader.points = asked.points
        if asked and asked.problem and role(cell) == "test":
            needed = asked.problem.detailed_form()
            if stated[name] not in (needed, asked.problem.form()):
                restate_form(source, name, needed)


def practice_notebook(path: Path) -> NotebookNode:
    """A built-in assignment for a learner alone: it marks each answer at once, and adds up the score."""
    assignment = Assignment(path, key_of(path), PRACTICE)
    questions = assignment.questions(NO_ID)
    cells = _worded(assignment, questions, instructions.for_practice(questions))
    cells[0].source = cells[0].source.replace("# Assignment", "# Practice edition of assignment", 1)
    setup = next(cell for cell in cells if role(cell) == "setup")
    setup.source = setup.source.replace("import homework", "import homework\n" + instructions.IMPORT_MARKER)
    setup.source += f'\nmarker = Marker("{assignment.name}", STUDENT_ID)'
    for cell in cells:
        if name := cell.metadata.pop("question", None):
            cell.id = name
            cell.source += f'\nmarker.check("{name}", {name})' if questions[name].problem else ""
    cells += [
        new_markdown_cell("## Your score", id="your-score"),
        new_code_cell("marker.score()", id="score"),
    ]
    notebook = student_notebook(_notebook(cells))
    id_cell = next(cell for cell in notebook.cells if role(cell) == "id")
    id_cell.source = with_id(id_cell.source, PRACTICE)
    return notebook


def student_notebook(source: NotebookNode) -> NotebookNode:
    """The notebook with no solution, hidden test, author's check, output or id left in it."""
    notebook = nbformat.from_dict(source)
    notebook.cells = [cell for cell in notebook.cells if not is_verify(cell)]
    for cell in notebook.cells:  # an instructor may have run the source, and saved it
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if role(cell) == "id":
            cell.source = with_id(cell.source, "")
    for step in (LockCells(), Stubs(enforce_metadata=False), ClearHiddenTests()):
        notebook, _ = step.preprocess(notebook, {})
    return notebook


class Stubs(ClearSolutions):
    """Leaves `name = ...` where nbgrader would raise an error, so that an untouched notebook runs."""

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        replaced = 0
        if cell.cell_type == "code":
            cell.source, replaced = SOLUTION.subn(lambda match: match[1] + _stub(match[2]), cell.source)
        return super()._replace_solution_region(cell, language) or replaced > 0


def _stub(solution: str) -> str:
    """The solution's last statement, with its value blanked. A dict of named parts keeps its keys."""
    match ast.parse(textwrap.dedent(solution)).body[-1]:
        case ast.Assign(targets=[ast.Name(name)], value=ast.Dict(keys)):
            blanks = ", ".join(f'"{ast.literal_eval(key)}": ...' for key in keys if key)
            return f"{name} = {{{blanks}}}"
        case ast.Assign(targets=[ast.Name(name)]):
            return f"{name} = ..."
        case ast.Return():
            return "return ..."
    raise ValueError(f"A solution must end by assigning one name, or with a return:\n{solution}")


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _with_ids(cells: list[NotebookNode]) -> list[NotebookNode]:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # jupytext would draw a new id each time
        cell.metadata = NotebookNode({k: v for k, v in cell.metadata.items() if k in ("question", "tags")})
    return cells


def _worded(assignment: Assignment, questions: dict[str, Question], how_to: str) -> list[NotebookNode]:
    """An assignment's cells, with its instructions, its options and the letters of its model answers."""
    cells = _with_ids(assignment.cells())
    _check_against_the_key(cells, questions)
    for cell in cells:
        cell.source = cell.source.replace(INSTRUCTIONS, how_to)
        name = cell.metadata.get("question")
        if name and assignment.chosen and assignment.chosen.shuffle:
            cell.source = _relettered(cell.source, questions[name].problem, assignment.chosen.shuffle, name)
    offered = {name: asked.problem.options() for name, asked in questions.items() if asked.problem}
    for cell in cells:
        for name in OPTIONS.findall(cell.source):
            if not offered.get(name):
                raise ValueError(f"The notebook lists the options of {name}, but the key has no such Choice.")
            cell.source = cell.source.replace(f"<!-- options: {name} -->", offered[name])
    return cells


def _relettered(solution: str, problem: Problem | None, shuffle: str, place: str) -> str:
    """A model answer gives the letters of the key's order, as `name = "c"` or `{"part": "c"}`."""
    if isinstance(problem, Parts):
        for name, part in problem.parts.items():
            solution = _relettered(solution, part, shuffle, f"{place} {name}")
    elif isinstance(problem, Choice):
        moved = new_letters(shuffle, place, len(problem.lettered))
        letter = rf"""(\b{place.split()[-1]}["']?\s*[:=]\s*["'])([a-z])(?=["'])"""
        solution = re.sub(letter, lambda match: match[1] + moved.get(match[2], match[2]), solution)
    return solution


def _check_against_the_key(cells: list[NotebookNode], questions: dict[str, Question]) -> None:
    asked = [cell.metadata.question for cell in cells if "question" in cell.metadata]
    if sorted(asked) != sorted(questions):
        raise ValueError(f"The notebook asks {asked}, but its key has {list(questions)}.")
    if sum(cell.cell_type == "code" and cell.source.startswith(BLANK_ID_LINE) for cell in cells) != 1:
        raise ValueError(f"An assignment needs one code cell that starts with the line {BLANK_ID_LINE}.")
    for cell in cells:
        name = cell.metadata.get("question")
        if name and questions[name].problem and (cell.cell_type != "code" or not name.isidentifier()):
            raise ValueError(f"The key has an answer to {name}, so that must be a variable, in a code cell.")
