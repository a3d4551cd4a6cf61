"""A flagged row waits for a person, and `settle` records what they decide."""

import csv
import html
import os
import re
import shlex
import zipfile

import nbformat
import pytest

from logitcourse import cli
from logitcourse.classroom.flags import WORDS
from logitcourse.files.paths import COURSE
from logitcourse.files.writing import write
from logitcourse.notebooks.cells import named

SHEET = """Student,ID,SIS User ID,Section,quiz (7)
Points Possible,,,,6
"Lee, Ann",11,s1,A,{}
"Wu, Bo",12,s2,A,{}
"Ng, Cy",13,s3,A,{}
"""
ANN, BO, CY = "leeann_11_901_q.ipynb", "wubo_12_902_q.ipynb", "ngcy_13_903_q.ipynb"


def grade(course, files, *options, cells=("", "", "")):
    write(course.root.parent / "sheet.csv", SHEET.format(*cells))
    return course.grade(course.zip(files), "--sheet", course.root.parent / "sheet.csv", "--no-run", *options)


def work(course, student_id, **instead):
    return course.notebook(student_id, reason="", **instead)


def going_out(course):
    """The scores in the upload, and whose feedback is in the zip."""
    with course.folder.filled_sheet.open(encoding="utf-8") as file:
        scores = {row["ID"]: row["quiz (7)"] for row in csv.DictReader(file) if row["ID"]}
    if not course.folder.feedback_zip.exists():
        return scores, []
    with zipfile.ZipFile(course.folder.feedback_zip) as archive:
        return scores, sorted(name.split("_")[1] for name in archive.namelist())


def snapshot(course):
    files = [path for path in course.root.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if path.name not in ("gradebook.db", ".lock")}


def test_a_copied_notebook_waits_and_the_decision_lapses_with_the_work_or_the_reason(quiz):
    files = {ANN: work(quiz, "s1"), BO: work(quiz, "s1"), CY: work(quiz, "s3")}
    grade(quiz, files)
    assert going_out(quiz) == ({"13": "4"}, ["13"])
    quiz.settle("leeann_11")
    quiz.grade()
    assert going_out(quiz) == ({"11": "4", "13": "4"}, ["11", "13"])

    grade(quiz, {CY: work(quiz, "s1") + " "})  # a third copy is another reason
    assert going_out(quiz) == ({}, [])
    quiz.settle("Ann Lee")
    assert going_out(quiz)[0] == {"11": "4"}
    grade(quiz, {"leeann_11_904_q.ipynb": work(quiz, "s1", logits="logits = [7, 9]")})
    assert going_out(quiz) == ({}, [])


def test_settling_gives_0_for_what_could_not_be_had_and_for_no_work(quiz, tmp_path):
    write(tmp_path / "roster.csv", "id,name\ns1,Ann Lee\ns2,Bo Wu\ns3,Cy Ng\n")
    grade(quiz, {ANN: quiz.notebook("s1", saved=False), BO: "{"}, "--roster", tmp_path / "roster.csv")
    assert set(quiz.scores().values()) == {("", "attention")}
    quiz.settle("s1", "s2", "s3")
    assert list(quiz.scores().values()) == [("0", "needs-marking"), ("0", "graded"), ("0", "graded")]
    quiz.mark("leeann_11", "reason", 2)
    quiz.grade("--no-run")
    assert going_out(quiz)[0] == {"11": "2", "12": "0", "13": "0"}
    grade(quiz, {CY: work(quiz, "s3")})
    assert going_out(quiz)[0]["13"] == "4"


def test_saying_whose_work_it_is_settles_only_that(quiz):
    grade(quiz, {"mine.ipynb": work(quiz, "x1"), "other.ipynb": work(quiz, "x2", saved=False)})
    quiz.settle("mine", "--as", "s1")
    quiz.settle("other", "--as", "Bo Wu")
    assert quiz.scores() == {"mine": ("4", "graded"), "other": ("", "attention")}
    quiz.settle("s2")
    assert going_out(quiz)[0] == {"11": "4", "12": "0"}


def test_only_one_submission_counts_for_a_person(quiz):
    grade(quiz, {ANN: work(quiz, "s1")})
    grade(quiz, {"mine.ipynb": work(quiz, "x1", logits="logits = [7, 9]")})
    quiz.settle("mine", "--as", "s1")
    assert going_out(quiz)[0] == {}
    quiz.settle("mine")
    assert "same person" in quiz.settle("leeann_11", fails=True)
    assert going_out(quiz)[0] == {"11": "0"}


def test_a_command_that_fails_changes_nothing(quiz, tmp_path):
    before = snapshot(quiz)
    quiz.grade("--late-penalty", 10, fails=True)
    assert snapshot(quiz) == before
    grade(quiz, {ANN: work(quiz, "x1"), BO: work(quiz, "s2")})
    write(tmp_path / "marks.csv", "who,what\n")
    write(quiz.folder.key, "def questions(:")
    before = snapshot(quiz)
    quiz.grade(quiz.zip({CY: work(quiz, "s3")}), "--late-penalty", 10, fails=True)
    quiz.grade(quiz.zip({CY: work(quiz, "s3")}), "--marks", tmp_path / "marks.csv", fails=True)
    assert "Run `grade` first" in quiz.settle("s1", fails=True)
    assert snapshot(quiz) == before


@pytest.mark.parametrize("arguments", [["nobody"], ["s2"], ["s1", "s2"], ["s1", "--as", "s9"]])
def test_what_cannot_be_settled_is_refused(quiz, arguments):
    grade(quiz, {ANN: work(quiz, "x1"), BO: work(quiz, "s2")})
    before = snapshot(quiz)
    quiz.settle(*arguments, fails=True)
    assert snapshot(quiz) == before


def test_an_extension_and_a_decision_run_no_notebook(quiz, logitcourse):
    grade(quiz, {ANN: work(quiz, "x1"), BO: work(quiz, "s2", saved=False)})
    before = quiz.rows()["wubo_12"]
    logitcourse("extend", "quiz", "s1", "2031-03-05 12:00+00:00", "--class-dir", quiz.root)
    quiz.settle("s1")
    assert quiz.rows()["wubo_12"] == before
    assert "extension, until 2031-03-05 12:00 UTC" in quiz.feedback("leeann_11")


@pytest.mark.skipif(os.name == "nt", reason="shlex reads a POSIX shell's quotes")
def test_the_reports_commands_can_be_copied(quiz, logitcourse):
    grade(quiz, {"-Ann O'Neil (1)/q.ipynb": "{", "Bo Wu/q.ipynb": work(quiz, "x2")})
    commands = re.findall(r'"command">(.*)</pre>', quiz.folder.report.read_text(encoding="utf-8"))
    for command in [commands[0], commands[-1]]:
        logitcourse(*shlex.split(html.unescape(command))[1:])
    assert quiz.scores()["Bo Wu"] == ("4", "graded")
    assert quiz.scores()["'-Ann O'Neil (1)"][0] == "0"


def test_every_flag_that_is_raised_has_words_and_no_words_are_left_over():
    code = "".join(path.read_text("utf-8") for path in COURSE.parent.glob("autograder/logitcourse/**/*.py"))
    assert set(re.findall(r'\bflag\(\s*"([\w-]+)"', code)) <= set(WORDS)
    assert [each for each in WORDS if f'"{each}"' not in code] == []


def test_an_older_download_is_flagged_even_if_it_was_never_given(quiz):
    newer = {"leeann_11_905_q.ipynb": work(quiz, "s1")}
    grade(quiz, newer)
    assert "replaced earlier work" in grade(quiz, {ANN: work(quiz, "s1", logits="logits = [7, 9]")})
    assert quiz.scores() == {"leeann_11": ("0", "attention")}
    grade(quiz, newer)
    assert quiz.scores() == {"leeann_11": ("4", "graded")}


def test_the_same_answers_after_the_deadline_are_not_late(quiz, logitcourse):
    grade(quiz, {ANN: work(quiz, "s1"), BO: work(quiz, "s2")}, "--late-penalty", 50)
    changed = work(quiz, "s2", logits="logits = np.log(shares[1:] / shares.bus)")
    grade(quiz, {"leeann_LATE_11_905_q.ipynb": work(quiz, "s1") + "\n", "wubo_LATE_12_906_q.ipynb": changed})
    assert going_out(quiz)[0] == {"11": "4", "12": "2"}

    logitcourse("release", "quiz", "--class-dir", quiz.root, "--due", "2027-03-01 17:00+00:00")
    for day, instead, score in [(1, {}, "4"), (2, {}, "4"), (3, {"logits": "logits = [7, 9]"}, "0")]:
        write(quiz.folder.submitted("s3") / "quiz.ipynb", work(quiz, "s3", **instead))
        write(quiz.folder.submitted("s3") / "timestamp.txt", f"2027-03-0{day} 12:00:00 UTC")
        quiz.grade()
        assert (quiz.rows()["s3"]["score"], quiz.rows()["s3"]["late"]) == (score, "yes" if day == 3 else "no")
    assert "came at 2027-03-03 12:00 UTC, and was due at 2027-03-01 17:00 UTC" in quiz.feedback("s3")


@pytest.mark.parametrize(("penalty", "lowered", "status"), [(0, "3.6", "graded"), (50, "1.8", "attention")])
def test_canvass_own_late_policy_is_not_applied_twice(quiz, penalty, lowered, status):
    files = {"leeann_LATE_11_901_q.ipynb": work(quiz, "s1")}
    assert ("penalised twice" in grade(quiz, files, "--late-penalty", penalty)) == bool(penalty)
    grade(quiz, files, cells=(lowered, "", ""))
    assert (going_out(quiz)[0], quiz.scores()["leeann_11"][1]) == ({}, status)


def test_a_late_score_that_was_raised_in_canvas_is_not_taken_for_its_late_policy(quiz):
    files = {"leeann_LATE_11_901_q.ipynb": work(quiz, "s1")}
    grade(quiz, files)
    grade(quiz, files, cells=("5", "", ""))
    assert (going_out(quiz)[0], quiz.scores()["leeann_11"]) == ({}, ("4", "attention"))


@pytest.mark.parametrize(("has_policy", "uploaded"), [(True, "4"), (False, "2")])
def test_an_instructor_is_asked_once_before_a_late_penalty_goes_to_canvas(
    quiz, monkeypatch, has_policy, uploaded
):
    asked = []
    monkeypatch.setattr(cli, "_at_a_keyboard", lambda: True)
    monkeypatch.setattr(cli.click, "confirm", lambda text, default: asked.append(text) or has_policy)
    grade(quiz, {BO: work(quiz, "s2")}, "--late-penalty", 50)
    assert not asked  # nobody is late
    for _ in range(2):
        assert "twice" not in grade(quiz, {"leeann_LATE_11_901_q.ipynb": work(quiz, "s1")})
        assert (len(asked), going_out(quiz)[0]) == (1, {"11": uploaded, "12": "4"})


def test_an_older_sheet_does_not_undo_what_was_entered_on_the_platform(quiz):
    files = {ANN: work(quiz, "s1"), BO: work(quiz, "s2")}
    grade(quiz, files)
    grade(quiz, files, cells=("5.5", "4", ""))
    assert "was not used" in grade(quiz, files)
    assert going_out(quiz)[0] == {"12": "4"}
    quiz.folder.sheet.unlink()
    assert "was not used" not in grade(quiz, files)
    assert going_out(quiz)[0] == {"11": "4", "12": "4"}


def test_an_older_gradebook_does_not_bring_back_its_deadline(quiz, logitcourse):
    def is_late():
        quiz.grade(quiz.download)
        return quiz.rows()["s1"]["late"] == "yes"

    def set_in_formgrader(due):
        with quiz.gradebook() as book:
            book.update_or_create_assignment("quiz", duedate=due)

    quiz.hand_in("s1")
    write(quiz.download / "s1/timestamp.txt", "2027-03-03 12:00:00 UTC")
    logitcourse("release", "quiz", "--class-dir", quiz.root, "--due", "2027-03-01 17:00+00:00")
    older = (quiz.root / "gradebook.db").read_bytes()
    assert is_late()
    logitcourse("release", "quiz", "--class-dir", quiz.root, "--due", "2027-03-08 17:00+00:00")
    (quiz.root / "gradebook.db").write_bytes(older)
    assert not is_late()
    set_in_formgrader("2027-03-01 17:00 UTC")  # the first deadline again, but on purpose
    assert is_late()
    set_in_formgrader("2027-03-09 17:00 UTC")
    assert not is_late()
    (quiz.root / "gradebook.db").write_bytes(older)
    assert not is_late()


def test_a_marker_learns_what_a_stale_value_would_earn_and_why_it_was_not_run(quiz):
    notebook = nbformat.reads(work(quiz, "s1"), 4)
    named(notebook, "logits").source += " * 1"
    said = grade(quiz, {ANN: nbformat.writes(notebook)})
    assert quiz.scores() == {"leeann_11": ("", "attention")} and "because of --no-run" in said
    assert "would earn 4 of 4" in quiz.folder.marking_page.read_text("utf-8")


def test_a_saved_answer_whose_code_now_fails_keeps_its_score(quiz, confinement):
    notebook = nbformat.reads(work(quiz, "s1"), 4)
    named(notebook, "logits").source += "]"
    quiz.grade(quiz.zip({ANN: nbformat.writes(notebook)}))
    assert quiz.scores() == {"leeann_11": ("4", "attention")}
    quiz.settle("s1")
    assert quiz.scores() == {"leeann_11": ("4", "graded")} and "SyntaxError" in quiz.feedback("leeann_11")


def test_an_anonymous_canvas_assignment_gets_feedback_and_later_scores(quiz):
    files = {"anon_Ab3_901_q.ipynb": quiz.notebook("s1", reason="$a<b$\n\n<img src=x> [a](b)")}
    assert "Post the assignment's grades" in grade(quiz, files, cells=["N/A"] * 3)
    assert not quiz.folder.filled_sheet.exists()
    with zipfile.ZipFile(quiz.folder.feedback_zip) as archive:
        notebook = nbformat.reads(archive.read("anon_Ab3_901_feedback.ipynb").decode(), as_version=4)
    nbformat.validate(notebook)
    assert "<strong>4</strong> out of 6" in notebook.cells[0].source
    assert r"$a\lt b$" in notebook.cells[-1].source and "&lt;img src=x&gt;" in notebook.cells[-1].source
    assert not any("\n" in cell.source for cell in notebook.cells)  # which would end the HTML
    quiz.mark("anon_Ab3", "reason", 1)
    grade(quiz, files)
    assert going_out(quiz)[0] == {"11": "5"}


@pytest.mark.parametrize(
    ("header", "no", "yes"),
    [
        ("Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Last modified (grade)", "No", "Yes"),
        ("ID,Vollständiger Name,Bewertung,Bestwertung,Bewertung änderbar,Zuletzt geändert", "Nein", "Ja"),
    ],
)
@pytest.mark.parametrize("comments", [",Feedback comments", ""])
def test_moodle_gets_back_no_comment_and_no_locked_grade(quiz, tmp_path, header, no, yes, comments):
    rows = [f"Participant 1,Ann Lee,,6,{no},-", f"Participant 2,Bo Wu,{{}},6,{yes},1 March 2027"]
    sheet = [
        header + comments,
        rows[0] + "," * bool(comments),
        rows[1].format("") + ",See me" * bool(comments),
    ]
    write(tmp_path / "sheet.csv", "\n".join(sheet))
    names = {"Ann Lee_1": "s1", "Bo Wu_2": "s2"}
    files = {f"{name}_assignsubmission_file/q.ipynb": work(quiz, each) for name, each in names.items()}
    quiz.grade(quiz.zip(files), "--sheet", tmp_path / "sheet.csv")
    assert quiz.scores() == {"Ann Lee_1": ("4", "attention"), "Bo Wu_2": ("4", "graded")}
    assert quiz.folder.filled_sheet.read_text("utf-8").splitlines() == [header, rows[0], rows[1].format(4)]
