"""Changed points, repairs, time zones and awkward names lose nothing."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from datetime import datetime, timedelta

import nbformat
import pytest
from dateutil import tz

from logitcourse.classroom.intake.files import zip_entries
from logitcourse.classroom.intake.names import folded, portable, safe_name
from logitcourse.classroom.reports.lateness import read_time
from logitcourse.classroom.simulation import run_all, solved
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.submissions import Receipt
from logitcourse.files.writing import write
from logitcourse.notebooks.cells import named


def work(course, student_id, **instead):
    return nbformat.writes(run_all(solved(course.folder, student_id, {"reason": "", **instead})))


def correct_key(course, old, new):
    write(course.folder.key, course.folder.key.read_text(encoding="utf-8").replace(old, new))


def test_the_maximum_follows_the_key_and_a_mark_above_it_is_not_kept(quiz):
    write(quiz.download / "ann/quiz.ipynb", work(quiz, "s1", reason="No order."))
    quiz.grade(quiz.download)
    quiz.mark("ann", "reason", 2)
    correct_key(quiz, "Question(4", "Question(7")
    correct_key(quiz, "Question(2", "Question(1")
    assert "reason is now out of 1, not 2" in quiz.grade()
    row = quiz.rows()["ann"]
    assert (row["score"], row["max_score"], row["status"]) == ("8", "8", "needs-marking")
    assert "The mark of 2 for reason" in row["note"]
    assert "<strong>8</strong> out of 8" in quiz.feedback("ann")
    copy = nbformat.read(quiz.folder.autograded("ann") / "quiz.ipynb", as_version=4)
    assert named(copy, "reason").metadata.nbgrader.points == 1
    with quiz.gradebook() as gradebook:
        submission = gradebook.find_submission("quiz", "ann")
        assert (submission.score, submission.max_score) == (8, 8)

    correct_key(quiz, "Question(1", "Question(2")  # it was a slip
    quiz.grade()
    assert quiz.scores()["ann"] == ("9", "graded")


def test_a_repair_keeps_what_canvas_said(quiz):
    original = {"leeann_LATE_12_901_My work.ipynb": "{"}
    quiz.grade(quiz.zip(original))
    write(quiz.download / "leeann_12/fixed.ipynb", work(quiz, "s1"))
    for download in (quiz.download, quiz.zip(original)):
        quiz.grade(download)
        assert (quiz.scores(), quiz.rows()["leeann_12"]["late"]) == ({"leeann_12": ("4", "graded")}, "yes")
    assert Receipt.read(quiz.folder, "leeann_12").originals == {"leeann_LATE_12_901_My work.ipynb": "901"}


def test_an_emailed_repair_finds_its_row_by_the_students_id(quiz, tmp_path):
    write(tmp_path / "roster.csv", "id,name\ns1,Ann Lee\ns2,Bo Wu\ns3,Cy Ng\n")
    original = quiz.zip({"leeann_LATE_12_901_a.ipynb": "{", "wubo_13_902_a.ipynb": work(quiz, "s2")})
    quiz.grade(original, "--roster", tmp_path / "roster.csv", "--late-penalty", 50)
    write(quiz.download / "s1/fixed.ipynb", work(quiz, "s1"))
    write(quiz.download / "s2/misfiled.ipynb", work(quiz, "s3"))  # the ids conflict, so it replaces nothing
    for download in (quiz.download, original, quiz.download):
        quiz.grade(download)
        assert list(quiz.scores()) == ["leeann_12", "s2", "wubo_13", "s3"]
        assert quiz.scores()["leeann_12"] == ("2", "attention")  # nothing says that the email was late too
    quiz.settle("s1")
    assert quiz.scores()["leeann_12"] == ("2", "graded")


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
@pytest.mark.parametrize("by_hand", [False, True])
def test_collect_does_not_destroy_a_repair(quiz, tmp_path, by_hand):
    from nbgrader.exchange.default import ExchangeCollect

    def hand_in_and_collect(time):
        course = quiz.folder.course
        sent = tmp_path / course.course_id / "inbound" / f"ann+quiz+{time}+x"
        write(sent / "quiz.ipynb", "{")
        write(sent / "timestamp.txt", time)
        course.assignment_id = "quiz"
        ExchangeCollect(coursedir=course, root=str(tmp_path), update=True, check_owner=False).start()
        quiz.grade()

    with quiz.gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate="2027-03-01 12:00")
    hand_in_and_collect("2027-03-02 09:00:00.000000 UTC")
    good = work(quiz, "s1")
    if by_hand:
        shutil.rmtree(quiz.folder.submitted("ann"))
        write(quiz.folder.submitted("ann") / "quiz.ipynb", good)
        quiz.grade()
    else:
        quiz.grade(quiz.zip({"ann.ipynb": good}))
    hand_in_and_collect("2027-03-02 09:00:00.000000 UTC")
    assert (quiz.scores(), quiz.rows()["ann"]["late"]) == ({"ann": ("4", "graded")}, "yes")

    hand_in_and_collect("2027-03-03 09:00:00.000000 UTC")
    assert good.encode() in [path.read_bytes() for path in quiz.folder.records.rglob("*.ipynb")]


@pytest.mark.parametrize("name", ["Copy of quiz.ipynb", "homework.ipynb", "hw_1_2_{}.ipynb"])
def test_one_students_file_never_replaces_anothers(quiz, tmp_path, name):
    for student_id, instead in [("s1", {"logits": "logits = [9, 9]"}), ("s2", {}), ("s1", {})]:
        write(tmp_path / name.format(student_id), work(quiz, student_id, **instead))
        quiz.grade(tmp_path / name.format(student_id))
    assert sorted((row["student_id"], row["score"]) for row in quiz.rows().values()) == [
        ("s1", "4"),
        ("s2", "4"),
    ]


def test_group_work_is_explained_to_the_other_members(quiz, tmp_path):
    write(tmp_path / "roster.csv", "id,name\ns1,Ann Lee\ns2,Bob Roy\n")
    quiz.grade(quiz.zip({"teamred_12_901_a.ipynb": work(quiz, "s1")}), "--roster", tmp_path / "roster.csv")
    assert "give the roster a “group” column" in quiz.folder.report.read_text(encoding="utf-8")
    quiz.settle("teamred_12", "--as", "s1", "--as", "s2")
    assert quiz.scores() == {"teamred_12": ("4", "graded")}
    assert quiz.rows()["teamred_12"]["name"] == "Ann Lee; Bob Roy"


def test_moodles_status_is_heeded(quiz, tmp_path):
    statuses = ["Submitted for grading", "Draft (not submitted)", "No submission - 1 day overdue"]
    rows = [f"Participant {k},Ann {k},{status},,6\n" for k, status in enumerate(statuses)]
    write(tmp_path / "sheet.csv", "Identifier,Full name,Status,Grade,Maximum Grade\n" + "".join(rows))
    files = {f"Ann {k}_{k}_assignsubmission_file/a.ipynb": work(quiz, f"s{k}") for k in range(3)}
    assert "second upload" in quiz.grade(quiz.zip(files), "--sheet", tmp_path / "sheet.csv")
    assert [status for _, status in quiz.scores().values()] == ["graded", "attention", "attention"]
    quiz.grade(quiz.zip({"Ann 0_0_assignsubmission_file/a.ipynb": work(quiz, "s0") + "\n"}))
    assert "older than this resubmission" in quiz.rows()["Ann 0_0"]["note"]


def test_a_canvas_sheet_without_its_maximum_is_refused(quiz, tmp_path):
    write(tmp_path / "sheet.csv", 'Student,ID,Quiz (1)\nPoints Posible,,60\n"Lee, Ann",12,\n')
    assert "Points Possible" in quiz.grade("--sheet", tmp_path / "sheet.csv", fails=True)


@pytest.mark.parametrize(
    ("text", "zone", "hour", "error"),
    [
        ("2027-03-01 10:00:00.000000 UTC", "America/Los_Angeles", 10, 0),
        ("2027-03-01 10:00:00.000000 PST", "America/Los_Angeles", 18, 0),
        ("2027-03-01 10:00:00.000000 PST", "UTC", 10, 14),
        ("2027-03-01 10:00:00.000000 -03", "UTC", 13, 0),
        ("2027-03-01 10:00:00.000000 +0100", "UTC", 9, 0),
        ("2027-03-01 10:00:00", "Europe/Berlin", 9, 0),
    ],
)
def test_the_exchanges_time_zone(text, zone, hour, error):
    assert read_time(text, tz.gettz(zone)) == (datetime(2027, 3, 1, hour), timedelta(hours=error))


def test_names_that_any_disk_can_hold():
    assert [safe_name(name) for name in ("प्रिया", "Müller")] == ["प्रिया", "Müller"]
    assert safe_name("con").startswith("con_") and safe_name("NUL.x").startswith("NUL_.x")
    paths = ["why?.txt", "why*.txt", "D:/x.txt", "aux.csv", "A.txt", "a.txt", "a.txt /b", "x/" * 90 + "y"]
    renamed = portable({path: path.encode() for path in paths})
    assert len({folded(path) for path in renamed}) == len(paths)
    assert list(renamed)[:4] == ["why_.txt", "copy 2/why_.txt", "D_/x.txt", "aux_.csv"]


def test_a_zip_from_macos():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("M__ller/a.ipynb", "")
    unflagged = io.BytesIO(data.getvalue().replace(b"M__ller", "Müller".encode()))
    assert [entry.path for entry in zip_entries(zipfile.ZipFile(unflagged))] == ["Müller/a.ipynb"]


def test_no_name_or_code_page_stops_a_class(quiz):
    names = ["con", "ann", "Ann", "Łukasz", "प्रिया"]
    files = {f"{name}/a.ipynb": work(quiz, f"s{k}") for k, name in enumerate(names)}
    download = quiz.zip(files | {"ann/why?.txt": "", "ann/D:/x.txt": "", "Ann/nul": ""})
    quiz.root = quiz.root.rename(quiz.root.with_name("stats%41" if os.name == "nt" else "stats?"))
    quiz.folder = ClassFolder.at(quiz.root, "quiz")
    command = [sys.executable, "-c", "from logitcourse.cli import main; main()", "grade", "quiz", download]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    subprocess.run([*command, "--class-dir", quiz.root], env=environment, check=True, stdout=subprocess.PIPE)
    assert list(quiz.scores().values()) == [("4", "graded")] * 5
    assert "Łukasz" in quiz.folder.grades.read_text(encoding="utf-8")
    assert quiz.folder.grades.read_bytes().startswith(b"\xef\xbb\xbf")
    assert len({folded(student) for student in quiz.scores()}) == 5
    assert sorted(quiz.root.parent.iterdir()) == sorted([download, quiz.root])


def test_a_correction_in_the_instructors_own_key_is_not_passed_over(logitcourse, example, tmp_path):
    own = shutil.copytree(example.parent, tmp_path / "own")
    key, in_class = own / "keys" / "quiz.py", ["--class-dir", tmp_path / "class"]
    logitcourse("release", own / "quiz.md", *in_class)
    write(tmp_path / "download/ann/quiz.ipynb", (tmp_path / "class/release/quiz/quiz.ipynb").read_bytes())
    assert str(key) not in logitcourse("grade", "quiz", tmp_path / "download", *in_class)
    write(key, key.read_text(encoding="utf-8").replace("Question(4", "Question(4.0"))
    assert f"{key} has changed" in logitcourse("grade", "quiz", *in_class)
    logitcourse("release", own / "quiz.md", *in_class)
    assert str(key) not in logitcourse("grade", "quiz", *in_class)


def test_late_work_with_no_penalty_set_is_pointed_out(quiz):
    download = quiz.zip({"leeann_LATE_12_901_quiz.ipynb": work(quiz, "s1")})
    assert "Late students: 1" in quiz.grade(download)
    assert "Late students" not in quiz.grade(download, "--late-penalty", "0")


def test_feedback_on_an_unsaved_answer_that_was_marked_does_not_call_it_ungraded(quiz):
    write(quiz.download / "ann/quiz.ipynb", nbformat.writes(solved(quiz.folder, "s1", {"reason": ""})))
    quiz.grade(quiz.download, "--no-run")
    assert "was not graded" in quiz.feedback("ann")
    write(quiz.download / "marks.csv", "student,question,mark\nann,logits,4\n")
    quiz.grade("--no-run", "--marks", quiz.download / "marks.csv")
    assert "was not graded" not in quiz.feedback("ann") and "by hand" in quiz.feedback("ann")
