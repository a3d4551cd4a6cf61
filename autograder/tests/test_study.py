"""What a learner calls: feedback, hints, progress and practice, in a program and in a notebook."""

import re
import subprocess
import sys
from collections import Counter

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from logitcourse import check, hint, practice, progress, solution
from logitcourse.assignment import built_in
from logitcourse.chapters.catalogue import asked, chapters
from logitcourse.drills import topics
from logitcourse.files.paths import COURSE
from logitcourse.notebooks.display import is_slip
from logitcourse.study import journal
from logitcourse.study.lab import prepare
from logitcourse.study.lookup import find
from logitcourse.study.marking import Marker

SOLVED_IN_RELEASE_1 = '\n{"exercise": "%s", "status": "correct", "mistake": null, "chapter": null}'


def python(code, folder):
    command = [sys.executable, "-X", "utf8", "-c", code]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout


@pytest.fixture
def move_to(monkeypatch):
    """As if a kernel had started in this folder."""

    def move_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        monkeypatch.setattr(journal, "JOURNAL", folder / "logitcourse-progress.jsonl")
        return journal.JOURNAL

    return move_to


def test_a_students_text_stays_text_in_the_panel():
    html = check("treatment-logits", ["<img src=x>", 1]).bundle()["text/html"]
    assert "&lt;img" in html and "<img" not in html


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("disease_adjacent", "Did you mean 'disease-adjacent'"),
        ("share_of_b", "Did you mean 'first-share', exercise 0.1"),
        ("0.9", "Chapter 0 has 0.1 to 0.3"),
        ("77.1", "no chapter 77"),
        (6.1, '"6.1" or "6.10"'),
        ("unranked_plans", "practice-1-structures.ipynb"),
        ([1, 2], "name comes first"),
        (0.357, "name comes first"),
    ],
)
def test_a_program_is_told_what_to_type_by_an_error(typed, said):
    with pytest.raises((ValueError, TypeError), match=re.escape(said)):
        check(typed, [1, 2])


def test_every_exercise_is_found_by_the_number_that_its_chapter_gives_it():
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(COURSE.glob("[0-9]*.ipynb")))
    numbered = re.findall(r'\*\*Exercise (\d+\.\d+)\..*?"check\(\\"([\w-]+)', text, re.S)
    assert [find(number).name for number, _ in numbered] == [name for _, name in numbered] == list(asked())
    assert {find(typed).name for typed in (0.2, np.float64(0.2), " Exercise 0.2. ", "ex 0.2")} == {
        "all-shares"
    }


@pytest.mark.parametrize("chapter", chapters())
def test_a_chapter_imports_every_tool_and_offers_real_topics(chapter):
    imported = re.search(r"^from logitcourse import (.*)", chapters()[chapter].text, re.M)
    assert {"check", "hint", "practice", "progress", "solution"} <= set(imported[1].split(", "))
    assert set(re.findall(r'practice\("([\w-]+)"', chapters()[chapter].text)) <= set(topics())


def test_hints_grow_and_then_point_to_the_solution(monkeypatch):
    monkeypatch.setattr("logitcourse.study.feedback._hints_given", Counter())
    hints = [hint("disease-adjacent").markdown for _ in range(4)]
    assert [text[:13] for text in hints] == [f"**Hint {k} of 3" for k in (1, 2, 3, 3)]
    assert hint("disease-adjacent", 2.0).markdown == hint("disease-adjacent", "2").markdown == hints[1]
    assert 'solution("disease-adjacent")' in hints[-1]
    assert "-0.9163" in solution("disease-adjacent").markdown


def test_progress_counts_a_mistake_once_in_each_exercise():
    for _ in range(3):
        check("treatment-logits", [0.6, 0.4])
    assert "No mistake has recurred" in progress().markdown
    check("disease-adjacent", [0.4, 5 / 3])
    assert "`odds-without-log`, in 2 exercises: see chapter [1. Odds" in progress().markdown


@pytest.mark.parametrize(
    ("then", "now"), [("7", "8. Regression for alt"), ('"6b"', "7. Binary"), ("14", "13. Check")]
)
def test_a_chapter_number_in_earlier_progress_leads_to_the_same_chapter(private_journal, then, now):
    line = '\n{"exercise": "%s", "status": "incorrect", "mistake": "other-term", "chapter": %s}'
    private_journal.write_text(line % ("red-bus", then) + line % ("any-pair", then))
    assert f"in 2 exercises: see chapter [{now}" in progress().markdown


def test_progress_counts_an_exercise_that_another_has_replaced():
    check("schooling-risk-sets", [2216, 1935, 1252, 703])
    report = progress().markdown
    assert "solved 1 of" in report and "[12.2 " in report and "[12.1 " not in report


def test_progress_survives_a_restart_and_a_line_cut_short(tmp_path):
    (tmp_path / "00-start-here.ipynb").touch()
    python("from logitcourse import check; check('first-share', 0.3)", tmp_path)
    for file in (tmp_path / "logitcourse-progress.jsonl", journal.home_journal()):
        with file.open("a") as cut_short:
            cut_short.write('\n{"exercise": "all-sh')
    code = "from logitcourse import *; check('keeping-work', 'c'); check('first-share', 9); print(progress())"
    assert "| ●○● 2 of 3 | [0.2 Answering](00-start-here.ipynb#Answering) |" in python(code, tmp_path)


def test_progress_follows_the_learner_and_counts_an_old_file_once(tmp_path, move_to):
    old = move_to(tmp_path / "course")
    old.write_text(SOLVED_IN_RELEASE_1 % "first-share" + SOLVED_IN_RELEASE_1 % "practice-odds-7")
    (old.parent / "logitcourse-progress (1).jsonl").write_text(SOLVED_IN_RELEASE_1 % "first-share")
    for source in chapters().values():
        (old.parent / f"{source.path.stem}.ipynb").touch()
    stored = old.read_bytes()

    move_to(tmp_path / "course" / "week 1")
    assert "**Next:** exercise [0.2 Answering](../00-start-here.ipynb#Answering)" in progress().markdown
    check("all-shares", [0.5, 0.3, 0.2])
    for folder in ("far/far/away", "course", "course"):
        move_to(tmp_path / folder)
        assert re.match(
            r"\*\*You have solved 2 of \d+ exercises.\*\* Practice problems solved: 1\.", str(progress())
        )
    assert old.read_bytes() == stored


def test_progress_links_within_the_learners_own_copy(tmp_path, move_to):
    for file in ("mine/week 2/01-odds-and-logits.ipynb", "friend/00-start-here.ipynb"):
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).touch()
    move_to(tmp_path / "mine")
    assert "](00-start-here.ipynb)" in progress().markdown and "friend" not in progress().markdown
    (tmp_path / "mine" / ".logitcourse-versions.json").touch()
    move_to(tmp_path / "mine" / "week 1")
    assert "](../week%202/01-odds-and-logits.ipynb)" in progress().markdown


@pytest.mark.parametrize("theirs", ["course", "course/week 1", "course/others/ben"])
def test_one_learners_progress_never_counts_for_another(tmp_path, move_to, monkeypatch, theirs):
    move_to(tmp_path / "course")
    (tmp_path / "course" / ".logitcourse-versions.json").touch()
    check("first-share", 0.3)
    monkeypatch.setenv("LOGITCOURSE_PROGRESS", str(tmp_path / "ben.jsonl"))
    move_to(tmp_path / theirs)
    assert "solved 0 of" in progress().markdown
    # The same file, carried to another machine, is the learner's own.
    move_to(tmp_path / "binder").write_bytes((tmp_path / "course/logitcourse-progress.jsonl").read_bytes())
    assert "solved 1 of" in progress().markdown


def test_unsigned_progress_from_a_copy_above_this_one_does_not_count(tmp_path, move_to):
    move_to(tmp_path).write_text(SOLVED_IN_RELEASE_1 % "first-share")
    move_to(tmp_path / "others" / "ben").with_name(".logitcourse-versions.json").touch()
    assert "solved 0 of" in progress().markdown


def test_lab_reopens_where_the_learner_last_worked(tmp_path, move_to):
    move_to(folder := tmp_path / "mine")
    assert prepare(folder)[0] == "00-start-here.ipynb"
    check("first-share", 0.3)
    check("disease-adjacent", [0, 0])
    check("first-share", 0.3)  # as Run All repeats it
    assert prepare(folder)[0] == "03-adjacent-categories.ipynb"
    capstone = nbformat.read(folder / "capstone.ipynb", 4)
    capstone.cells.append(nbformat.v4.new_code_cell("1", execution_count=1))
    nbformat.write(capstone, folder / "capstone.ipynb")
    assert [prepare(folder)[0] for _ in range(2)] == ["capstone.ipynb"] * 2


def test_the_capstone_follows_the_last_exercise(tmp_path, move_to):
    move_to(tmp_path).write_text("".join(SOLVED_IN_RELEASE_1 % name for name in asked()))
    assert prepare(tmp_path)[0] == "capstone.ipynb"
    assert "**Next:** [the capstone](capstone.ipynb)" in progress().markdown


def test_the_next_exercise_is_where_the_learner_is_working():
    check("disease-adjacent", [0, 0])
    assert journal.next_exercise(journal.attempts()).name == "disease-adjacent"
    check("disease-adjacent", [-0.916, 0.511])
    names = list(asked())
    assert journal.next_exercise(journal.attempts()).name == names[names.index("disease-adjacent") + 1]


def test_a_folder_that_cannot_be_written_loses_nothing_and_grading_records_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(journal, "JOURNAL", tmp_path / "file" / "logitcourse-progress.jsonl")
    check("first-share", 0.3)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    check("keeping-work", "c")
    assert "solved 1 of" in progress().markdown


def numbers_in(given):
    if isinstance(given, dict):
        return [number for part in given.values() for number in numbers_in(part)]
    table = pd.DataFrame(np.atleast_1d(given) if np.ndim(given) == 0 else given)
    return list(table.select_dtypes("number").to_numpy().ravel())


@pytest.mark.parametrize("topic", topics())
def test_a_practice_problem_shows_all_its_numbers(topic):
    for seed in range(10):
        problem = practice(topic, seed)
        question = problem.markdown.partition("To answer")[0].replace("−", "-")
        shown = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", question)]
        assert [x for x in numbers_in(problem.given) if not np.isclose(shown, x).any()] == []


def test_a_topic_may_be_spelt_loosely_or_by_its_chapter():
    assert {practice(topic, 4).name for topic in ("Cut offs", "cutoffs", "cut_offs")} == {
        "practice-cut-offs-4"
    }
    assert practice(3, 1).name == practice("chapter 3", 1.0).name == "practice-adjacent-1"


# What a learner might type, and words of the note that it gets.
SLIPS = {
    'hnit("3.2")': "Did you mean `hint`?",
    "marker.score()": "Run All Cells",
    "check('first-share')": 'check("disease-adjacent", [0.4',
    "check(0.3)": "A call looks like this",
    "check('all-shares', 0.5, 0.3, 0.2)": "A call looks like this",
    "check([1, 2], 'all-shares')": "name comes first",
    "check('unranked_plans', 'a')": "see a score",
    "hint()": 'hint("0.2", 1)',
    "hint(...)": "name comes first",
    "hint('0.1', 9)": "numbered 1 to",
    "solution('nonsense')": "no exercise 'nonsense'",
    "progress('me')": "progress()",
    "practice('probit')": "adjacent",
    "practice(99)": "no topic 99",
    "practice('odds', [1])": "problem's number",
    "pictures.distribution([0.2, 0.5])": "sum to 1",
    "pictures.distribution(...)": "three dots",
    "pictures.sign_flip('a')": "sign_flip(1.1)",
    "pictures.underlying_scale([0.5, 0.5], shift='a')": "could not run",
    "sliders.slope([0.2, 0.8])": "Give a structure",
    "sliders.cutoffs([0, 1, 2], [0.1, 0.5, 0.9], start=[3])": "two cut-offs",
    "pictures.distrbution([1, 2])": "`distribution`",
    "sliders.slopes()": "`cutoffs`, `probabilities`",
    "shown.anser": "`markdown`",
    "choice = c\ncheck('keeping-work', choice)": 'in quotes: `"c"`',
    "parts = {'x': b, 'y': 'a'}\ncheck('keeping-work', parts)": 'in quotes: `"b"`',
    "hint(first-share)": '`"first-share"`',
    "practice(odds)": '`"odds"`',
    "check('first-share', count / 200)": "Run All Cells",
    "solution = 0.3\nsolution('0.1')": "your own variables",
    "del progress\nprogress()": "from logitcourse import progress",
}
SHOWING = {
    "hint('0.1'); solution('0.1'); x = 1": ["**Hint 1", "**Solution"],
    "progress()": ["**You have solved"],
    "shown = hint('0.1', 1)\nshown": ["**Hint 1"],
    "shown": ["**Hint 1"],
    "given = practice('odds', 1, show=False).given": [],
    "check('practice-odds-ratios-31', 99)\npass": ["Not yet"],
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """What each cell shows, all in one kernel."""
    start = "from logitcourse import *\nfrom logitcourse import pictures, sliders"
    completion = "print(get_ipython().kernel.do_complete('logitcourse.h', 13)['matches'])"
    codes = [start, *SHOWING, *SLIPS, "import logitcourse", completion]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in codes])
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path_factory.mktemp("kernel"))
    return {cell.source: cell.outputs for cell in notebook.cells}


@pytest.mark.parametrize("code", SLIPS)
def test_a_slip_in_a_notebook_gets_one_note_and_no_traceback(code, outputs):
    note, *fold = outputs[code]
    assert is_slip(note) if not fold else note.output_type == "error"
    assert SLIPS[code] in ("\n".join(note.traceback) if fold else note.data["text/plain"])


@pytest.mark.parametrize("code", SHOWING)
def test_a_tool_shows_itself_once_on_any_line(code, outputs):
    shown = zip(outputs[code], SHOWING[code], strict=True)
    assert all(output.data["text/plain"].startswith(start) for output, start in shown)


def test_tab_completes(outputs):
    assert "hint" in list(outputs.values())[-1][0].text


def test_a_students_kernel_loads_nothing_heavy(tmp_path):
    code = "from logitcourse import check, homework, pictures, sliders; check('first-share', 1)\n"
    code += "import sys, logitcourse.study.marking; print(*sys.modules)"
    loaded = set(python(code, tmp_path).split())
    assert loaded.isdisjoint({"nbgrader", "nbformat", "statsmodels", "scipy", "formulaic", "matplotlib"})


def test_help_loads_nothing_heavy(tmp_path):
    loaded = set(python("import sys, logitcourse.cli; print(*sys.modules)", tmp_path).split())
    assert loaded.isdisjoint({"numpy", "nbgrader", "jupyterlab", "IPython"})


def test_a_practice_score_tells_what_was_not_checked_from_what_is_blank():
    marker = Marker("a1-structures", "practice")
    marker.check("risk_set", ...)
    said = marker.score().markdown
    assert "`risk_set` | ○ Not attempted" in said and "`plan_logits` | Not checked" in said
    assert "Run All Cells" in said


@pytest.mark.parametrize("assignment", built_in())
def test_a_practice_edition_has_hints_and_worked_answers(assignment):
    marker = Marker(assignment, "another word")
    for name, question in marker.questions.items():
        assert marker.solution(name).markdown
        if question.problem:
            assert find(name).hints[1] in marker.hint(name, 2).markdown and "\n- " in find(name).hints[1]
            assert f"{name} =" in solution(name).markdown


def test_in_a_practice_edition_a_crash_loses_its_tick_and_a_new_word_raises_no_alarm(tmp_path):
    notebook = nbformat.read(COURSE / "practice-1-structures.ipynb", 4)
    start = [cell.source for cell in notebook.cells if cell.cell_type == "code"][:2]
    right = 'risk_set = marker.questions["risk_set"].problem.right_answer()\n'
    right += 'marker.check("risk_set", risk_set)'
    codes = [*start, right, f"1 / 0\n{right}", "marker.score()", 'STUDENT_ID = "again"', start[1]]
    notebook.cells = [nbformat.v4.new_code_cell(code) for code in codes]
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    *_, checked, _, score, word, setup = (str(cell.outputs) for cell in notebook.cells)
    assert "logitcourse-correct" in checked and "score is 0" in score
    assert "again" in setup and "logitcourse-incorrect" not in word + setup
