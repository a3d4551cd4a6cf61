"""`logitcourse lab` brings corrections to a learner's copy, and loses none of their work."""

import os
import random
import shutil
import tarfile
import time
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from logitcourse.cli import main
from logitcourse.files.paths import COURSE
from logitcourse.study.copies import RECORD
from logitcourse.study.updating import update_copy

A, B = 'a = ...\ncheck("first", a)', 'b = ...\ncheck("second", b)'
MY_A, MY_B = A.replace("...", "1"), B.replace("...", "2")


@pytest.fixture
def lab(monkeypatch):
    """Runs the command, and gives what it said, then the folder, notebook and options that it opened."""
    opened = []
    monkeypatch.setattr("logitcourse.study.lab.open_lab", lambda *arguments: opened.append(arguments))

    def lab(*arguments):
        result = CliRunner().invoke(main, ["lab", *map(str, arguments)])
        return result.output, *(opened.pop() if opened else ())

    return lab


@pytest.fixture
def release(tmp_path, monkeypatch):
    """`release(one=[...], two=[...])` makes a course of those cells, and brings it to the learner."""
    course = tmp_path / "course"
    course.mkdir()
    monkeypatch.setattr("logitcourse.study.copies.COURSE", course)

    def release(**notebooks):
        for name, sources in notebooks.items():
            cells = [new_code_cell(source, id=f"cell-{k}") for k, source in enumerate(sources)]
            nbformat.write(new_notebook(cells=cells), course / f"{name}.ipynb")
        return " ".join(update_copy(tmp_path / "mine"))

    return release


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "mine"


def sources(path):
    notebook = nbformat.reads(path.read_text(encoding="utf-8"), 4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def work_in(path, changes, added=()):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = changes.get(cell.source, cell.source)
    for position, cell in added:
        notebook.cells.insert(position, cell)
    nbformat.write(notebook, path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def copy_from(release, home):
    with tarfile.open(Path(__file__).with_name(release) / "learner.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return home / "polylogit-course"


def test_a_copy_from_release_1_is_updated_and_opens_where_the_learner_was(lab, tmp_path):
    folder = copy_from("release_1", tmp_path)
    before = contents(folder)
    run = nbformat.read(folder / "02-baseline-categories.ipynb", 4)
    run.cells[1].update(outputs=[new_output("stream", text="ran")], execution_count=1)
    run.cells.append(new_code_cell(""))
    nbformat.write(run, folder / "02-baseline-categories.ipynb")

    said, _, opened, _ = lab(folder)
    after = contents(folder)
    worked_in = {
        "01-odds-and-logits": "01-odds-and-logits-updated",
        "08-regression-for-ordered-levels": "10-regression-for-ordered-levels",
    }
    chapters = {name[:-6] for name in after if name[0].isdigit()}
    assert chapters == {path.stem for path in COURSE.glob("[0-9]*")} | {*worked_in, *worked_in.values()}
    for name in (*(f"{n}.ipynb" for n in worked_in), "a1-structures.ipynb", "logitcourse-progress.jsonl"):
        assert after[name] == before[name]
    assert after["02-baseline-categories.ipynb"] == (COURSE / "02-baseline-categories.ipynb").read_bytes()
    code = [
        source
        for name in after
        if name.endswith(".ipynb") and name[:-6] not in worked_in
        for source in sources(folder / name)
    ]
    for name in worked_in:
        answers = [
            cell for cell in sources(folder / f"{name}.ipynb") if "check(" in cell and "..." not in cell
        ]
        assert len(answers) > 7 and set(answers) <= set(code)
        assert f"Go on in {worked_in[name]}.ipynb" in said
    assert opened[:2] not in ("00", "01") and f"Opening {opened}" in said

    assert "up to date" in lab(folder)[0]
    assert contents(folder) == after


@pytest.mark.parametrize("has_its_record", [True, False])
def test_a_copy_from_release_2_is_renumbered_with_all_its_work(lab, tmp_path, has_its_record):
    folder = copy_from("release_2", tmp_path)
    if not has_its_record:
        (folder / RECORD).unlink()
    before = contents(folder)
    _, _, opened, _ = lab(folder)
    after = contents(folder)

    worked_in = {
        "06b-binary-regression": "07-binary-regression",
        "14-checking-a-model": "13-checking-a-model",
    }
    chapters = {name[:-6] for name in after if name[0].isdigit()}
    assert chapters == {path.stem for path in COURSE.glob("[0-9]*")} | {*worked_in, *worked_in.values()}
    ours = {cell.source for path in COURSE.glob("*.ipynb") for cell in nbformat.read(path, 4).cells}
    for old, new in worked_in.items():
        assert after[f"{old}.ipynb"] == before[f"{old}.ipynb"]
        answers = [cell for cell in sources(folder / f"{old}.ipynb") if "check(" in cell and cell not in ours]
        _, *cells = nbformat.read(folder / f"{new}.ipynb", 4).cells
        theirs = [cell.source for cell in cells if cell.source not in ours and "update-note" not in cell.id]
        assert sorted(theirs) == sorted([*answers, f"My own note on {old}."])
    for name in ("01-odds-and-logits.ipynb", "practice-1-structures.ipynb", "logitcourse-progress.jsonl"):
        assert after[name] == before[name]
    assert opened.startswith("practice-1-structures")  # it was saved last
    assert "up to date" in lab(folder)[0] and contents(folder) == after


def test_chapters_that_swap_their_numbers_keep_their_own_work(release, mine, tmp_path):
    release(**{"01-odds": ["one()", A], "02-odds-ratios": ["two()", B], "03-rest": ["three()"]})
    work_in(mine / "01-odds.ipynb", {A: MY_A})
    release(**{"01-odds": ["first()", A]})
    work_in(mine / "01-odds-updated.ipynb", {}, [(3, new_code_cell("own"))])
    (mine / "done").mkdir()
    (mine / "02-odds-ratios.ipynb").rename(mine / "done/02-odds-ratios.ipynb")
    (mine / "03-rest.ipynb").write_text("damaged")

    for path in (tmp_path / "course").iterdir():
        path.unlink()
    release(**{"02-odds": ["second()", A], "01-odds-ratios": ["one()", B], "04-rest": ["four()"]})
    assert sources(mine / "02-odds.ipynb") == ["second()", MY_A, "own"]
    assert sources(mine / "01-odds.ipynb") == ["one()", MY_A]
    assert list(contents(mine / "done")) == ["01-odds-ratios.ipynb"]
    assert sources(mine / "04-rest.ipynb") == ["four()"] and (mine / "03-rest.ipynb").read_text() == "damaged"


def test_a_released_chapter_that_is_brought_into_a_new_copy_passes_on_its_answers(mine, tmp_path):
    update_copy(mine)
    old = shutil.copy(copy_from("release_2", tmp_path) / "14-checking-a-model.ipynb", mine)
    update_copy(mine)
    answers = {source for source in sources(Path(old)) if "\ncheck(" in source}
    assert len(answers) == 10 and answers <= set(sources(mine / "13-checking-a-model.ipynb"))
    assert update_copy(mine) == ["Your notebooks are up to date."]


def test_release_1s_assignments_pass_their_answers_to_the_practice_editions(tmp_path):
    folder = copy_from("release_1", tmp_path)
    mine = 'logs = np.log(plan_shares)\nplan_logits = (logs - logs["medication"]).drop("medication")'
    answers = {"plan_logits = ...": mine, 'STUDENT_ID = ""': 'STUDENT_ID = "ab1"'}
    work_in(folder / "a1-structures.ipynb", answers, [(6, new_code_cell("rough_work = 1"))])
    work_in(folder / "a4-project.ipynb", {"YOUR ANSWER HERE": "It depends."})
    homework = new_notebook(cells=[new_code_cell("diner_stack = 5", id="diner_stack")])
    nbformat.write(homework, folder / "a3-trinomial.ipynb")
    before = contents(folder)

    assert "in practice-1-structures.ipynb too" in " ".join(update_copy(folder))
    after = contents(folder)
    assert all(after[name] == before[name] for name in before if name.startswith("a"))
    for untouched in ("practice-2-regression.ipynb", "practice-3-trinomial.ipynb"):
        assert after[untouched] == (COURSE / untouched).read_bytes()
    assert after["practice-4-project.ipynb"].count(b"It depends.") == 4
    namespace = {}
    exec("\n".join(sources(folder / "practice-1-structures.ipynb")), namespace)
    assert namespace["rough_work"] == 1 and "score is 3 out of 30" in namespace["marker"].score().markdown
    assert update_copy(folder) == ["Your notebooks are up to date."]


def test_chapters_in_subfolders_are_updated_where_they_are(release, lab, mine):
    release(**{"00-start-here": ["old()", A], "two": ["old()", B]})
    for folder in ("week 1/done", "later", ".ipynb_checkpoints", "friend"):
        (mine / folder).mkdir(parents=True)
    worked_in = (mine / "00-start-here.ipynb").rename(mine / "week 1/done/00-start-here.ipynb")
    work_in(worked_in, {A: MY_A})
    (mine / "two.ipynb").rename(mine / "later/two.ipynb")
    (mine / "friend/.logitcourse-versions.json").touch()
    others = [shutil.copy(mine / "later/two.ipynb", mine / each) for each in (".ipynb_checkpoints", "friend")]

    release(**{"00-start-here": ["new()", A], "two": ["new()", B]})
    assert sources(mine / "later/two.ipynb") == ["new()", B] and not list(mine.glob("*.ipynb"))
    assert sources(worked_in) == ["old()", MY_A]
    assert sources(worked_in.with_stem("00-start-here-updated")) == ["new()", MY_A]
    assert [sources(Path(other)) for other in others] == [["old()", B]] * 2
    said, _, opened, _ = lab(mine)
    assert "up to date" in said and opened == "week 1/done/00-start-here-updated.ipynb"


def test_answers_and_own_cells_keep_their_places(release, mine):
    release(one=["import old", A, "show()", B])
    added = [(1, new_code_cell("helper = 1")), (3, new_markdown_cell("My note")), (9, new_code_cell("end"))]
    work_in(mine / "one.ipynb", {A: MY_A}, added)
    assert "up to date" in release()

    before = (mine / "one.ipynb").read_bytes()
    assert "Go on in one-updated.ipynb" in release(one=["import new", A, "more()", "show()", B])
    assert (mine / "one.ipynb").read_bytes() == before
    assert sources(mine / "one-updated.ipynb") == [
        "import new",
        "helper = 1",
        MY_A,
        "more()",
        "show()",
        B,
        "end",
    ]
    assert "My note" in (mine / "one-updated.ipynb").read_text(encoding="utf-8")


def test_a_second_correction_gathers_the_answers_of_both_copies(release, mine):
    release(one=["first()", A, B])
    work_in(mine / "one.ipynb", {A: MY_A})
    release(one=["second()", A, B])
    work_in(mine / "one-updated.ipynb", {B: MY_B})
    before = contents(mine)
    release(one=["third()", A, B])
    assert sources(mine / "one-updated-2.ipynb") == ["third()", MY_A, MY_B]
    assert [name for name in before if contents(mine)[name] != before[name]] == [".logitcourse-versions.json"]

    (mine / "one-updated.ipynb").unlink()
    (mine / "one-updated-2.ipynb").replace(mine / "one.ipynb")
    assert "up to date" in release()


@pytest.mark.parametrize("saved_last", ["one.ipynb", "one-updated.ipynb"])
def test_own_cells_come_from_every_copy_whichever_was_saved_last(release, mine, saved_last):
    release(one=["first()", A])
    work_in(mine / "one.ipynb", {A: MY_A}, [(2, new_code_cell("in_both"))])
    release(one=["second()", A])
    work_in(mine / "one.ipynb", {}, [(9, new_code_cell("in_the_old"))])
    work_in(mine / "one-updated.ipynb", {}, [(9, new_code_cell("in_the_update"))])
    os.utime(mine / saved_last, (time.time() + 60,) * 2)
    release(one=["third()", A])
    cells = sources(mine / "one-updated-2.ipynb")
    assert sorted(cells) == sorted(["third()", MY_A, "in_both", "in_the_old", "in_the_update"])


def test_a_corrected_exercise_shows_both_cells_and_a_moved_one_takes_its_answer(release, mine):
    release(one=["start()", A, B])
    work_in(mine / "one.ipynb", {A: MY_A, B: MY_B})
    release(one=["start()", f"given = 3\n{A}"], two=["start()", B])
    assert sources(mine / "one-updated.ipynb") == ["start()", f"given = 3\n{A}", MY_A]
    assert sources(mine / "two.ipynb") == ["start()", MY_B]
    assert "up to date" in release()


def test_an_answer_brings_the_dropped_lines_that_it_needs(release, mine):
    given = "n = 3\nunused = 1 / 0\nrows = [n]\nrows.append(kept)"
    release(one=["kept = 1", given, A, B])
    work_in(mine / "one.ipynb", {A: A.replace("...", "sum(rows)")})
    release(one=["kept = 10", B])
    release(one=["kept = 20", B])
    for name, total in [("one-updated.ipynb", 13), ("one-updated-2.ipynb", 23)]:
        exec("\n".join(sources(mine / name)), variables := {"check": lambda *_: None})
        assert variables["a"] == total


def test_an_old_notebook_that_is_brought_in_later_is_corrected_too(release, mine):
    release(one=["old()", A])
    work_in(mine / "one.ipynb", {A: MY_A})
    downloaded = (mine / "one.ipynb").read_bytes()
    (mine / "one.ipynb").unlink()
    release(one=["new()", A])
    (mine / "one.ipynb").write_bytes(downloaded)
    release()
    assert sources(mine / "one-updated.ipynb") == ["new()", MY_A]


@pytest.mark.parametrize("seed", range(8))
def test_no_run_of_edits_and_corrections_loses_a_cell(release, mine, seed):
    chance, written = random.Random(seed), set()
    course = ["start()", A, "show()", B]
    release(one=course)
    for step in range(4):
        path = max(mine.glob("*.ipynb"), key=lambda path: path.stat().st_mtime_ns)
        cells = sources(path)
        old = chance.choice(cells)
        edited, added = f"{old}\nedit({step})", f"own({step})"
        work_in(path, {old: edited}, [(chance.randrange(len(cells) + 1), new_code_cell(added))])
        written = written - {old} | {edited, added}

        before = contents(mine)
        k = chance.randrange(len(course))
        course[k] = f"corrected({step})\n{course[k]}"
        release(one=course)
        (update,) = contents(mine).keys() - before.keys()
        assert all(contents(mine)[name] == before[name] for name in before if name.endswith(".ipynb"))
        assert written | {course[k]} <= set(sources(mine / update))


@pytest.mark.parametrize("text", ["my work", "", "[]", '{"nbformat": 4, "cells": [{}]}'])
def test_a_file_that_cannot_be_read_is_left_alone(release, mine, text):
    release(one=[A])
    (mine / "one.ipynb").write_text(text)
    assert "one.ipynb cannot be read" in release(one=[B])
    assert (mine / "one.ipynb").read_text() == text


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("{} --no-browser", ["--no-browser"]),
        ("--no-browser {}", ["--no-browser"]),
        ("--port 8890 {} -y", ["--port=8890", "-y"]),
        ("--notebook-dir={} --ip=localhost", ["--ip=localhost"]),
    ],
)
def test_the_folder_that_is_filled_is_the_one_served(lab, release, mine, arguments, options):
    release(**{"00-start-here": [A]})
    _, *opened = lab(*(argument.format(mine) for argument in arguments.split()))
    assert opened == [mine, "00-start-here.ipynb", options]


def test_two_folders_or_a_file_are_refused(lab, tmp_path):
    (tmp_path / "chapter.ipynb").touch()
    assert "Give one folder" in lab(tmp_path / "my", "course")[0]
    assert "that is a file" in lab(tmp_path / "chapter.ipynb")[0]


@pytest.mark.parametrize("ids_kept", [True, False])
def test_a_corrected_practice_edition_keeps_the_word_and_the_answers(release, mine, tmp_path, ids_kept):
    name = "practice-4-project.ipynb"
    notebook = nbformat.read(COURSE / name, 4)
    nbformat.write(notebook, tmp_path / "course" / name)
    release()

    theirs = nbformat.read(mine / name, 4)
    typed = {'"practice"': '"again"', " = ...": " = 0.5", "YOUR ANSWER HERE": "It depends."}
    for k, cell in enumerate(theirs.cells):
        for old, new in typed.items():
            cell.source = cell.source.replace(old, new)
        cell.id = cell.id if ids_kept else f"renamed-{k}"
    nbformat.write(theirs, mine / name)
    notebook.cells[0].source += " A correction."
    nbformat.write(notebook, tmp_path / "course" / name)

    assert "Go on in" in release()
    updated = mine / "practice-4-project-updated.ipynb"
    assert sources(updated) == sources(mine / name)
    text = updated.read_text(encoding="utf-8")
    assert "A correction." in text
    assert text.count("It depends.") == (mine / name).read_text(encoding="utf-8").count("It depends.") > 0
