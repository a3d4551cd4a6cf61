"""What every assignment tells its students, and the cell that installs the package for them."""

import json

from logitcourse.assignment import Assignment, Question
from logitcourse.notebooks.cells import INSTALL_LINE, WRITTEN_STUB

ABOVE_THE_FORMS = "# The next line makes the notebook save your answers. It needs polylogit 0.3.0 or later."
IMPORT_MARKER = "from logitcourse.study.marking import Marker"

ANSWER = "Replace each `...` with your answer. Add as many cells of your own as you like."
NUMBERS = (
    "Give numbers to at least three significant figures, as a list in the order asked for or labelled in a "
    "dict or Series. Give probabilities from 0 to 1, not as percentages. Compute from the variables and "
    "round nothing on the way: an answer that is only close earns three quarters of its points. Each right "
    "part of an answer earns its share."
)
FOLLOW_THROUGH = " Where an answer builds rightly on an earlier slip, you lose points only for the slip."
WRITE = (
    f"For a written answer, click the words {WRITTEN_STUB} and press Enter, so that a cursor blinks in "
    "their cell. Replace them with your answer, keep all of it in that cell, and press Shift + Enter. "
    "Check that your words then show on the page."
)

# A student's kernel needs no more than these, and pip leaves alone any that it has.
KERNEL_NEEDS = [
    "formulaic>=1.2",
    "ipywidgets",
    "jinja2",
    "jupytext",
    "matplotlib",
    "statsmodels",
    "threadpoolctl",
]


def for_a_class(assignment: Assignment, questions: dict[str, Question]) -> str:
    steps = _numbered(
        "Type your student id between the quotes in the cell of `STUDENT_ID`, and run that cell. Your "
        "numbers follow from it, so they differ from your classmates'. If you change it, all your "
        "numbers change: run every cell again.",
        *_answering(questions),
        "Run each answer's cell, and run it again whenever you change it. That saves the answer in this "
        "notebook, and shows what was saved. It confirms that the answer can be read, and **not** that it is "
        "right. The locked cell under each answer is for the grader, and you may skip it.",
        "Before you hand in, choose *Kernel ▸ Restart Kernel and Run All Cells*. Read what the last cell "
        "says, save, and hand in this `.ipynb` file. Do not clear its outputs.",
    )
    if assignment.chosen and assignment.chosen.shuffle:
        label = assignment.chosen.draw_name.split()[-1]
        steps += f"\n\nThis is your class's own edition, {label}. Other editions ask other questions."
    return steps


def for_practice(questions: dict[str, Question]) -> str:
    has_written = any(asked.problem is None for asked in questions.values())
    return (
        "**This notebook is for practice. Do not hand it in.** If you are in a class, your instructor's "
        "handout asks other questions, and only that counts.\n\n"
    ) + _numbered(
        "Run the next two cells. For other numbers, change the word in the first, and run all again.",
        *_answering(questions),
        "Run each answer's cell. It says at once whether you are right, and names your mistake if it can.",
        'For help, give the name of the answer to `marker.hint("...")`, or to `marker.solution("...")`.',
        "The last cell adds up your score."
        + (" It also says how to mark your written answers." if has_written else ""),
    )


def _answering(questions: dict[str, Question]) -> list[str]:
    steps = [ANSWER, NUMBERS]
    if any(asked.follow_through for asked in questions.values()):
        steps[1] += FOLLOW_THROUGH
    return [*steps, WRITE] if any(asked.problem is None for asked in questions.values()) else steps


def _numbered(*steps: str) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1))


def install_cell(package: str) -> str:
    """Code that hands pip an address or a wheel. No shell sees it, so it can only be text."""
    return f"""{INSTALL_LINE}
import importlib.util
import subprocess
import sys

if importlib.util.find_spec("logitcourse") is None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet"]
    needs = {json.dumps(KERNEL_NEEDS)}
    # Without --no-deps, pip would upgrade IPython, and that breaks Colab.
    for wanted in [needs, ["--no-deps", "--", {package!r}]]:
        done = subprocess.run([*pip, *wanted], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"The course could not be installed. pip said:\\n{{done.stderr}}")
    importlib.invalidate_caches()"""
