"""A class folder that release 1 graded gives the same grades today."""

import csv
import json
import runpy
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook

from logitcourse.cli import main

# The scores of the students who were right, partly wrong and blank.
SCORES = {
    "a1-structures": {"rightall_7001": 30, "wrongpartly_7002": 24, "blankleft_7003": 0},
    "a2-regression": {"s101": 30, "s102": 20, "s103": 0},  # s101 had an extension; s102 lost 20% of 25
    "a3-trinomial": {"s101": 30, "s102": 24, "s103": 0},
    "a4-project": {"s101": 21.5, "s102": 15, "s103": 0},  # one written answer has been marked
    "quiz": {"s101": 6, "s102": 0.5, "s103": 0},
}


def logitcourse(class_dir, *arguments):
    arguments = [*map(str, arguments), "--class-dir", str(class_dir)]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def rows(path, by):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[by]: row for row in csv.DictReader(file)}


def grades(class_dir, name):
    return rows(class_dir / "grades" / f"{name}.csv", by="student")


def scores(table):
    return {student: float(row["score"]) for student, row in table.items() if row["score"]}


def grade_again(class_dir, name, *arguments):
    """Grade, and check that each old row is written again as it was. Notes may be worded anew."""
    before = grades(class_dir, name)
    shutil.rmtree(class_dir / "grades")
    logitcourse(class_dir, "grade", name, *arguments)
    after = grades(class_dir, name)
    for student in SCORES[name]:
        columns = [column for column in before[student] if column != "note"]
        assert {c: after[student][c] for c in columns} == {c: before[student][c] for c in columns}
    return after


def gradebook(class_dir):
    return Gradebook(f"sqlite:///{class_dir / 'gradebook.db'}", "stats301")


def feedback(class_dir, name, student):
    return (class_dir / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SCORES)
def test_regrading_gives_the_same_scores(class_dir, name):
    after = grade_again(class_dir, name, "--regrade")
    assert scores(after) == SCORES[name]
    assert (after["s104"]["name"], after["s104"]["status"]) == ("Came Late", "attention")  # by the roster
    with gradebook(class_dir) as book:
        submissions = book.assignment_submissions(name)
        stored = {each.student_id: each.score - each.late_submission_penalty for each in submissions}
    assert stored == SCORES[name]


@pytest.mark.parametrize(("name", "gradings"), [("a3-trinomial", 2), ("quiz", 2), ("quiz", 0)])
def test_where_nothing_can_run_the_old_results_stand_until_the_key_changes(class_dir, name, gradings):
    for _ in range(gradings):  # the first one migrates them
        assert scores(grade_again(class_dir, name, "--no-run")) == SCORES[name]
    with (class_dir / "keys" / f"{name}.py").open("a", encoding="utf-8") as key:
        key.write("# corrected\n")
    logitcourse(class_dir, "grade", name, "--no-run")
    assert scores(grades(class_dir, name)) == {"s103": 0}  # only a blank notebook needs no running


def test_the_remembered_sheet_is_filled_in(class_dir):
    grade_again(class_dir, "a1-structures")
    upload = rows(class_dir / "grades" / "a1-structures-upload.csv", by="ID")
    filled = [upload[user]["a1-structures (501)"] for user in ["7001", "7002", "7003"]]
    assert list(map(float, filled)) == [60, 48, 0]  # the sheet is out of 60


@pytest.mark.parametrize("released_again", [False, True])
def test_a_mark_and_its_comment_are_kept(class_dir, released_again, request):
    shutil.rmtree(class_dir / "feedback")
    if released_again:
        request.getfixturevalue("confinement")  # release 1 saved no answers, so the notebook must be run
        logitcourse(class_dir, "release", class_dir.parent / "own" / "quiz.md")
    grade_again(class_dir, "quiz", "--regrade")

    comment, answer = "Three levels would do — if they had an order.", ("reason", "quiz", "quiz", "s102")
    with gradebook(class_dir) as book:
        assert book.find_grade(*answer).manual_score == 0.5
        assert book.find_comment(*answer).manual_comment == comment
    assert comment in feedback(class_dir, "quiz", "s102")


def test_a_mark_for_an_answer_that_was_read_as_blank_is_kept(class_dir):
    with gradebook(class_dir) as book:
        book.find_grade("passenger-test", "a3-trinomial", "a3-trinomial", "s103").manual_score = 2
        book.db.commit()
    logitcourse(class_dir, "grade", "a3-trinomial", "--no-run")
    row = grades(class_dir, "a3-trinomial")["s103"]
    assert (row["score"], row["status"]) == ("2", "graded")


def test_late_work_on_the_old_handout_is_graded_and_penalised(class_dir, confinement):
    after = grade_again(class_dir, "a2-regression", class_dir.parent / "late")
    late = after["s104"]
    assert (late["status"], late["late"], late["student_id"]) == ("graded", "yes", "s104")
    # One wrong option costs 1 of the 30 points, and lateness 20% of the rest.
    assert (float(late["score"]), float(late["penalty"])) == pytest.approx((23.2, 5.8))
    assert "23.2" in feedback(class_dir, "a2-regression", "s104")
    with gradebook(class_dir) as book:
        assert book.find_assignment("a2-regression").duedate == datetime(2026, 3, 1, 17)
        assert book.find_submission("a2-regression", "s101").extension == timedelta(days=2)


@pytest.mark.parametrize("name", SCORES)
def test_an_id_draws_the_same_numbers(class_dir, name):
    drawn_numbers = runpy.run_path(str(Path(__file__).with_name("drawn.py")))["drawn_numbers"]
    handout = class_dir / "release" / name / f"{name}.ipynb"
    then = json.loads((class_dir.parent / "numbers.json").read_bytes())[name]
    assert {student_id: drawn_numbers(handout, student_id) for student_id in then} == then
