"""A learner's copy of release 1's chapters still runs, and their progress still counts."""

import os
import re

import matplotlib
import nbformat
import pytest
from nbclient import NotebookClient

from logitcourse import check

PROGRESS = "logitcourse-progress.jsonl"

# The learner's right answers. Chapter 1 also holds a wrong answer and a blank one.
SOLVED = {"01-odds-and-logits": 7, "08-regression-for-ordered-levels": 10}
UNTOUCHED = [
    "00-start-here",
    "02-baseline-categories",
    "03-adjacent-categories",
    "04-continuation-ratios",
    "05-cumulative-logits",
    "06-choosing-a-structure",
    "07-regression-for-alternatives",
    "09-regression-for-stages",
    "10-three-outcomes-one-logit",
    "11-cut-offs",
    "12-closed-forms",
    "13-why-stacking-works",
    "reference",
]


def chapter(folder, name):
    return nbformat.read(folder / f"{name}.ipynb", as_version=4).cells


def solved_after(cells, folder):
    """Run cells in a real kernel, with no error or warning, and give the count that `progress` then shows."""
    ask = nbformat.v4.new_code_cell("from logitcourse import progress\n\nprogress()")
    notebook = nbformat.v4.new_notebook(cells=[*cells, ask])
    # The kernel has a home of its own, so that the progress of whoever runs the tests plays no part.
    homes = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_DATA_HOME", "XDG_STATE_HOME"]
    environment = os.environ | dict.fromkeys([*homes, "JUPYTER_DATA_DIR", "IPYTHONDIR"], str(folder.parent))
    environment |= {"MPLCONFIGDIR": matplotlib.get_cachedir()}
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute(env=environment)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    warnings = [output.text for output in outputs if output.get("name") == "stderr"]
    assert [text for text in warnings if "building the font cache" not in text] == []
    return int(re.search(r"solved (\d+) of", str(notebook.cells[-1].outputs))[1])


def test_progress_is_counted(learner_dir):
    assert solved_after([], learner_dir) == sum(SOLVED.values())


@pytest.mark.parametrize(
    "name", ["01-odds-and-logits", pytest.param("08-regression-for-ordered-levels", marks=pytest.mark.slow)]
)
def test_an_answered_chapter_runs_and_its_right_answers_still_pass(learner_dir, name):
    (learner_dir / PROGRESS).unlink()
    assert solved_after(chapter(learner_dir, name), learner_dir) == SOLVED[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", UNTOUCHED)
def test_an_untouched_chapter_runs_and_leaves_progress_alone(learner_dir, name):
    assert solved_after(chapter(learner_dir, name), learner_dir) == sum(SOLVED.values())


def test_every_exercise_keeps_its_name(learner_dir):
    cells = [cell for name in [*SOLVED, *UNTOUCHED] for cell in chapter(learner_dir, name)]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    names = re.findall(r'^check\("(.+?)"', code, re.M)
    assert len(names) > 100
    assert [name for name in names if check(name, ...).status != "unattempted"] == []
