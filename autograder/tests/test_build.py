"""`build`: course/ is what solutions/ gives, the manual's examples work, and a faulty source is located."""

import difflib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from logitcourse import topics
from logitcourse.authoring.build import source_notebook, sources, student_notebook
from logitcourse.authoring.course_folder import README, counts, out_of_date, rehearse
from logitcourse.chapters.catalogue import chapters, worded
from logitcourse.chapters.exercise import read_exercise
from logitcourse.chapters.source import Source, SourceError
from logitcourse.files.paths import SOLUTIONS
from logitcourse.notebooks.cells import SOLUTION

MANUAL = (SOLUTIONS / "README.md").read_text(encoding="utf-8")
NUMERICAL, WITH_OPTIONS, CHAPTER = re.findall(r"(?ms)^````markdown\n(.*?)^````$", MANUAL)
START = "# Trial\n\n```python\nimport numpy as np\nimport pandas as pd\n```\n\n"


def test_the_committed_course_is_up_to_date():
    assert list(out_of_date()) == []
    assert counts() in README.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sources(), ids=lambda path: path.stem)
def test_no_solution_key_or_hint_reaches_a_student(path):
    source = source_notebook(path)
    student = student_notebook(source)
    nbformat.validate(student)
    text = "\n".join(cell.source for cell in student.cells)
    for trace in ["BEGIN SOLUTION", "HIDDEN TESTS", "homework.judge", "<!-- ", "**Hint.", "- [x]", "](@"]:
        assert trace not in text
    assert not any({"verify", "key"} & set(cell.metadata.get("tags", [])) for cell in student.cells)

    stubs = {cell.id: cell.source for cell in student.cells}
    for cell in source.cells:
        for _, solution in SOLUTION.findall(cell.source):
            assert set(solution.splitlines()) & set(stubs[cell.id].splitlines()) <= {""}


@pytest.mark.slow
def test_the_manuals_exercise_and_chapter_each_take_one_file(tmp_path):
    for folder in ("solutions", "course", "autograder/logitcourse"):
        shutil.copytree(SOLUTIONS.parent / folder, tmp_path / folder)
    shutil.copy(README, tmp_path)

    def python(code):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "autograder"), "PYTHONUTF8": "1"}
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        return done.stdout + done.stderr

    def text(name):
        return (tmp_path / name).read_text(encoding="utf-8")

    chapter, notebook = "solutions/03-adjacent-categories.md", "course/03-adjacent-categories.ipynb"
    before, heading = text(notebook), "## Reading the shape"
    (tmp_path / chapter).write_text(text(chapter).replace(heading, f"{NUMERICAL}\n{heading}"), "utf-8")
    (tmp_path / "solutions/99-rankings.md").write_text(
        CHAPTER.replace("## Summary", f"{WITH_OPTIONS}\n## Summary"), "utf-8"
    )
    command = "from logitcourse.cli import main; main({})"
    assert "99-rankings.ipynb" in python(command.format(["build", "--check"])) and text(notebook) == before
    assert "Wrote" in python(command.format(["build"]))

    changes = difflib.ndiff(before.splitlines(), text(notebook).splitlines())
    assert [line for line in changes if line.startswith("-") and '"id"' in line] == []
    assert "**Exercise 3.3.** Find the two" in text(notebook) and "**Exercise 3.10.**" in text(notebook)
    assert "[99. Rankings](99-rankings.ipynb) | What does" in text("course/00-start-here.ipynb")
    assert counts() not in text("README.md")
    said = python(
        "from logitcourse import *\n"
        "print(check('3.3', [0.4, 5 / 3]).mistake, check('99.1', 'b').status, hint('three-grades'))"
    )
    assert said.startswith("odds-without-log correct") and "as in exercise 3.2." in said


def test_every_mistake_points_to_a_chapter_by_its_name():
    paths = [
        *SOLUTIONS.glob("[0-9]*.md"),
        *SOLUTIONS.glob("keys/*.py"),
        *Path(topics.__path__[0]).glob("*.py"),
    ]
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    named = set(re.findall(r'\bchapter ?= ?"?([\w-]+)["),\n]', text))
    assert len(named) > 15 and {name for name in named if "_" not in name} <= set(chapters())


def test_a_source_from_a_windows_editor_gives_the_same_notebook(tmp_path):
    def code(path):
        cells = student_notebook(source_notebook(path)).cells
        return [cell.source.split() for cell in cells]

    path = written(tmp_path, NUMERICAL).path
    clean = code(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r", b"").replace(b"\n", b"  \r\n"))
    assert code(path) == clean


def test_a_key_sees_what_a_method_changed_in_place(tmp_path):
    typed = 'grades = pd.Series({"low": 0.2, "middle": 0.5, "high": 0.3})'
    changed = f'{typed}\ngrades["none"] = 0.4\ngrades.pop("none")'
    assert typed in NUMERICAL
    source = written(tmp_path, NUMERICAL.replace(typed, changed))
    assert read_exercise(source, source.spans[0], worded).problem.is_right([-0.916, 0.511])


def written(tmp_path, text):
    path = tmp_path / "99-trial.md"
    path.write_text(START + text, encoding="utf-8")
    return Source(path)


@pytest.mark.parametrize(
    ("example", "right", "wrong", "at", "said"),
    [
        (NUMERICAL, "@three-grades", "3.1", "**Exercise", "Begin with"),
        (NUMERICAL, "@disease-adjacent", "@disease", "@disease", "is called @disease"),
        (NUMERICAL, "**Explanation.**", "Explanation:", "**Exercise", "End this exercise"),
        (NUMERICAL, "**Hint.** The lower", "**Hint 2:** The lower", "**Hint.", "at least one"),
        (NUMERICAL, ' question="grade_logits"', "", "```python\n### BEGIN", "Name the answer's variable"),
        (NUMERICAL, 'question="grade_logits"', 'question="logits"', "question=", "never assigns logits"),
        (NUMERICAL, "question=", "questoin=", "questoin", "After `python`"),
        (NUMERICAL, "grade_logits = np", "np", "### BEGIN", "must end by assigning"),
        (NUMERICAL, "### END SOLUTION\n```", "### END SOLUTION", "question=", "no closing line"),
        (NUMERICAL, "np.log([", "np.log10([", "question=", "does not pass"),
        (NUMERICAL, "0.3})", "0.3)", "grades = ", "SyntaxError"),
        (NUMERICAL, "Adjacent(), grades", "Adjacent(), grade_logits", "Logits(", "NameError"),
        (NUMERICAL, "Logits(", "key = Logits(", "Logits(", "End the key"),
        (NUMERICAL, '["key"]', '["verify"]', "**Exercise", "needs options"),
        (WITH_OPTIONS, "- [x] Positive", "- [ ] Positive", "Positive", "its-mistake"),
        (WITH_OPTIONS, "\n- [x] Positive", "", "Negative", "exactly one"),
        (WITH_OPTIONS, 'sign = "b"', 'sign = "a"', "question=", "does not pass"),
        (WITH_OPTIONS, "**Exercise @sign-of-a-fall.** ", "", "Negative", "belongs between"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_a_source_gets_its_file_and_line(tmp_path, example, right, wrong, at, said):
    source = written(tmp_path, example.replace(right, wrong))
    line = source.text[: source.text.index(at)].count("\n") + 1
    with pytest.raises(SourceError, match=rf"99-trial\.md, line {line}: .*{re.escape(said)}"):
        source_notebook(source.path)
        rehearse(source)


def test_a_key_runs_only_what_it_needs_and_sees_the_data_as_they_stood(tmp_path):
    def cell(code):
        return f"```python\n{code}\n```\n\n"

    def asking(name, key):
        help = "> **Hint.** Add.\n>\n> **Explanation.** Added."
        return f'**Exercise @{name}.**\n\n```python tags=["key"]\n{key}\n```\n\n{help}\n\n'

    source = written(
        tmp_path,
        cell("x = {'a': 1}\nslow = 1 / 0\nunused = [x for x in 'abc']")
        + asking("first", "y = 50\nsum(x.values())")
        + cell("y = 2\nx['b'] = y\nx['a'] += 4")
        + asking("second", "x = sum(x.values())\nx")
        + cell("def twice():\n    return 2 * x['b']")
        + asking("third", "y = 70\ntwice() + x['a']"),
    )
    problems = [read_exercise(source, span, worded).problem for span in reversed(source.spans)]
    assert [problem.right_answer() for problem in problems] == [9, 7, 1]
