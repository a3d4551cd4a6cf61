"""A mark given by a person is never lost or outdated in silence, and none is picked from two."""

import csv
import io
import shutil
import unicodedata
from itertools import permutations

import nbformat
import pytest

from logitcourse.classroom.simulation import run_all
from logitcourse.files.writing import write
from logitcourse.notebooks.cells import named


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    write(path, text.getvalue())
    return path


def filled(course, name, comment=None, **marks):
    """A copy of the marks file as it is now, with these students' marks typed in."""
    rows = table(course.folder.marks_file)
    for row in rows:
        if row["student"] in marks:
            row |= {"mark": marks[row["student"]], "comment": comment or row["comment"]}
    return save(course.root.parent / name, rows)


def marks(*paths):
    return [each for path in paths for each in ("--marks", path)]


@pytest.fixture
def two(quiz):
    """Ann and Cy each have 4, and an answer to mark out of 2."""
    for student in ("ann", "cy"):
        quiz.hand_in(student)
    quiz.grade(quiz.download)
    return quiz


def test_an_answer_with_two_values_can_be_marked_like_a_written_one(quiz):
    notebook = nbformat.reads(quiz.notebook("ann", saved=False, reason=""), 4)
    answer = named(notebook, "logits")
    notebook.cells.insert(notebook.cells.index(answer) + 2, nbformat.v4.new_code_cell(answer.source))
    answer.source = "logits = [0, 0]"
    write(quiz.download / "ann" / "quiz.ipynb", nbformat.writes(run_all(notebook)))
    quiz.grade(quiz.download, "--no-run")
    assert quiz.scores() == {"ann": ("0", "attention")}
    page = quiz.folder.marking_page.read_text("utf-8")
    assert "logits has two values" in page and page.count("logits = ") == 3  # the model answer, and both
    quiz.grade(*marks(filled(quiz, "a.csv", ann=4)))
    assert quiz.scores() == {"ann": ("4", "graded")}


def test_two_assistants_share_the_marking_and_formgrader_sees_it(two):
    first, second = filled(two, "a.csv", "- Good.\n=Really.", ann="1,5"), filled(two, "b.csv", cy=0)
    for _ in range(2):
        two.grade(*marks(first, second))
        assert two.scores() == {"ann": ("5.5", "graded"), "cy": ("4", "graded")}
    two.grade(*marks(filled(two, "corrected.csv", ann=2), first))
    with two.gradebook() as book:
        assert book.find_grade("reason", "quiz", "quiz", "ann").score == 2
        assert book.find_comment("reason", "quiz", "quiz", "ann").comment == "- Good.\n=Really."
    older = filled(two, "untouched.csv")
    two.mark("ann", "reason", 1)
    two.grade(*marks(older))
    assert two.scores()["ann"] == ("5", "graded")


def test_a_mark_from_a_file_keeps_the_extra_credit_from_formgrader(two):
    with two.gradebook() as book:
        book.find_grade("reason", "quiz", "quiz", "ann").extra_credit = 0.5
        book.db.commit()
    two.grade()
    two.grade(*marks(filled(two, "a.csv", ann=1)))
    assert two.scores()["ann"] == ("5.5", "graded")


@pytest.mark.parametrize("order", list(permutations(["file", "formgrader", "grade"])))
def test_two_different_marks_are_never_picked_from(two, order):
    first, second = filled(two, "a.csv", ann=1, cy=2), filled(two, "b.csv", ann=2, cy=2)
    for step in order:
        if step == "formgrader":
            two.mark("cy", "reason", 2)
        else:
            two.grade(*marks(first if step == "file" else second))
    assert two.scores() == {"ann": ("4", "attention"), "cy": ("6", "graded")}
    assert "1 in a.csv and 2 in b.csv" in two.rows()["ann"]["note"]
    two.grade(*marks(first, second, filled(two, "agreed.csv", ann=1.5)))
    assert two.scores()["ann"] == ("5.5", "graded")


@pytest.mark.parametrize("mark", ["two", "3", "-1", "1/2", "01-May", "nan", "1e0"])
def test_a_mark_that_cannot_be_read_is_flagged_until_it_is_mended(two, mark):
    bad, mended = filled(two, "bad.csv", ann=mark, cy=1), filled(two, "mended.csv", ann=2, cy=1)
    two.grade(*marks(bad))
    two.grade()
    assert two.scores() == {"ann": ("4", "attention"), "cy": ("5", "graded")}
    two.grade(*marks(mended))
    assert two.scores()["ann"] == ("6", "graded")


@pytest.mark.parametrize("columns", [None, ["student", "question", "mark"]])
def test_a_mark_for_an_answer_that_has_changed_does_not_count(two, columns):
    path = filled(two, "a.csv", ann=2, cy=2)
    save(path, [{name: row[name] for name in columns or row} for row in table(path)])
    two.hand_in("ann", reason="No idea.")
    two.grade(two.download, *marks(path))
    assert two.scores() == {"ann": ("4", "attention"), "cy": ("6", "graded")}
    two.grade(*marks(filled(two, "again.csv", ann=0), path))
    assert two.scores()["ann"] == ("4", "graded")


def test_the_file_is_read_as_a_spreadsheet_saves_it(quiz, tmp_path):
    for student in ("007", "123456789012", "@x"):
        quiz.hand_in(student)
    quiz.grade(quiz.download)
    rows = [row | {"mark": " 1,50 "} for row in table(quiz.folder.marks_file)]
    rows[0]["student"], rows[1]["student"], rows[2]["question"] = "7", "1,23457E+11", "Reason"
    rows[2]["mark"] = "1,50E+00"
    rows.append(dict.fromkeys(rows[0], "") | {"student": "nobody", "question": "reason", "mark": "1"})
    path = save(tmp_path / "saved.csv", rows, delimiter=";")
    write(path, "Marks;;\n\n" + path.read_text(encoding="utf-8").replace("student;", "Student;", 1))
    assert "“nobody”" in quiz.grade(*marks(path))
    assert set(quiz.scores().values()) == {("5.5", "graded")}
    write(path, 'student,question,mark,comment\n007,reason,1,"Good\n@x,reason,1,\n')
    assert "Check its quotes" in quiz.grade(*marks(path), fails=True)


def test_marks_typed_into_our_own_files_are_not_lost(two):
    shutil.copy(filled(two, "a.csv", ann=2), two.folder.marks_file)
    ann, cy = table(two.folder.grades)
    save(two.folder.grades, [ann, cy | {"q2_reason": "1,5"}], delimiter=";")
    write(two.folder.totals, "typed")
    assert two.grade().count("was changed by hand") == 3
    assert two.scores() == {"ann": ("6", "graded"), "cy": ("4", "attention")}
    assert "1.5 for reason was typed into quiz.csv" in two.rows()["cy"]["note"]
    assert [path.read_text() for path in two.root.glob("grades/edited/*/totals.csv")] == ["typed"]
    assert "by hand" not in two.grade(*marks(filled(two, "b.csv", cy=1.5)))
    assert two.scores()["cy"] == ("5.5", "graded")


@pytest.mark.parametrize("copied_over", [False, True])
@pytest.mark.parametrize("graded_there", [False, True])
def test_assistants_gradebooks_add_up(two, graded_there, copied_over):
    copies = []
    for name, given in [("a", {"ann": 2, "cy": 1}), ("b", {"cy": 0}), ("c", {})]:
        theirs = type(two)(shutil.copytree(two.root, two.root.parent / name / "class").parent, "quiz")
        for student, mark in given.items():
            theirs.mark(student, "reason", mark, f"From {name}.")
        if graded_there:
            theirs.grade()
        copies.append(theirs.root / "gradebook.db")
    before = [copy.read_bytes() for copy in copies]
    for copy in copies if copied_over else ():
        shutil.copy(copy, two.root)
        two.grade()
    if not copied_over:
        two.grade(*marks(*copies))
    assert [copy.read_bytes() for copy in copies] == before
    assert two.scores() == {"ann": ("6", "graded"), "cy": ("4", "attention")}
    assert "From a." in two.feedback("ann")
    two.mark("cy", "reason", 1)
    two.mark("ann", "reason", None)
    two.grade()
    assert two.scores() == {"ann": ("4", "needs-marking"), "cy": ("5", "graded")}


def test_an_override_that_a_corrected_key_has_overtaken_is_flagged(quiz):
    quiz.hand_in("ann", logits="logits = np.log(shares.drop('car') / shares.car)", reason="")
    quiz.grade(quiz.download)
    quiz.mark("ann", "logits-test", 1)
    write(quiz.folder.key, quiz.folder.key.read_text(encoding="utf-8").replace('"bus"', '"car"'))
    quiz.grade()
    assert quiz.scores() == {"ann": ("1", "attention")}
    quiz.grade(*marks(filled(quiz, "a.csv", ann=4)))
    assert quiz.scores() == {"ann": ("4", "graded")}


@pytest.mark.parametrize("beside_the_original", [False, True])
def test_decomposed_file_names_are_the_same_student(quiz, beside_the_original):
    quiz.hand_in("José García", "s1")
    quiz.grade(quiz.download)
    quiz.mark("José García", "reason", 2)
    for path in sorted(quiz.root.rglob("José*")):
        decomposed = path.with_name(unicodedata.normalize("NFD", path.name))
        if not decomposed.exists():  # as it does on macOS
            copy = shutil.copytree if path.is_dir() else shutil.copy
            (copy if beside_the_original else shutil.move)(path, decomposed)
    quiz.grade(quiz.download)
    assert quiz.scores() == {"José García": ("6", "graded")}


def test_a_sync_services_copies_are_no_assignment(graded):
    for path in (graded.folder.key, graded.folder.grades):
        shutil.copy(path, path.with_stem("quiz (conflicted copy)"))
    graded.grade()
    assert [row["total"] for row in table(graded.folder.totals)] == ["", "0"]


def test_formgrader_gets_the_rosters_names_and_its_corrections(graded, tmp_path):
    for name, first in [("Anne Lee", "Anne"), ('"Lee, Ann"', "Ann")]:
        write(tmp_path / "roster.csv", f"id,name\nann,{name}\n")
        graded.grade("--roster", tmp_path / "roster.csv")
        with graded.gradebook() as book:
            assert (book.find_student("ann").first_name, book.find_student("ann").last_name) == (first, "Lee")
