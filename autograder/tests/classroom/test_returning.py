"""Feedback goes back to whoever handed the work in, and to nobody else."""

import csv
import re
import shutil
import zipfile

import pytest
from nbgrader.apps import ExportApp
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory

from logitcourse.classroom.store.folder import CONFIG, ClassFolder
from logitcourse.files.writing import write

WORKSHEET = "Identifier,Full name,ID number,{}Status,Grade,Maximum Grade\n"


def returned(course):
    """Each name in the zip, and the id whose numbers its page was graded on."""
    with zipfile.ZipFile(course.folder.feedback_zip) as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    return {name: re.search(r"numbers of student (\w+)", page)[1] for name, page in pages.items()}


def test_canvas_gets_its_user_and_attachment_as_the_first_two_numbers(quiz):
    files = {"leeann_LATE_11_901_hw_2.ipynb": "s1", "007_12_902_hw.ipynb": "s2", "anon_Ab3_903_a.ipynb": "s3"}
    quiz.grade(quiz.zip({name: quiz.notebook(each) for name, each in files.items()}))
    quiz.hand_in("emailed", "s4")
    quiz.hand_in("leeann_11", "s1", reason="Repaired.")
    assert "pages yourself: emailed." in quiz.grade(quiz.download)
    assert returned(quiz) == {
        "leeann_11_901_feedback.ipynb": "s1",
        "student007_12_902_feedback.ipynb": "s2",
        "anon_Ab3_903_feedback.ipynb": "s3",
    }


def test_moodle_gets_emailed_work_too_unless_it_is_in_doubt(quiz, tmp_path):
    people = [(1, "Ann de_Lee", "s1"), (2, "Jo Smith", "s2"), (3, "Jo Smith", "s3"), (4, "Cy Ng", "s4")]
    rows = "".join(f"Participant {n},{name},{each},Submitted for grading,,6\n" for n, name, each in people)
    write(tmp_path / "sheet.csv", WORKSHEET.format("") + rows)
    sent = {"Ann de_Lee_1_assignsubmission_file/q.ipynb": quiz.notebook("s1")}
    quiz.grade(quiz.zip(sent), "--sheet", tmp_path / "sheet.csv")
    quiz.hand_in("Jo Smith", "s3")
    quiz.hand_in("Cy Ng", "s2")
    quiz.grade(quiz.download)
    assert returned(quiz) == {
        "Ann de Lee_1_assignsubmission_file/feedback.html": "s1",
        "Jo Smith_3_assignsubmission_file/feedback.html": "s3",
    }


def test_in_group_work_moodle_reads_every_number_as_a_groups(quiz, tmp_path):
    people = [(1, "Ann Lee", "s1", "Red"), (2, "Bo Wu", "s2", "Red"), (12, "Cy Ng", "s3", "Blue")]
    rows = "".join("Participant {},{},{},{},Submitted for grading,,6\n".format(*each) for each in people)
    write(tmp_path / "sheet.csv", WORKSHEET.format("Group,") + rows)
    quiz.grade(quiz.zip({"Red_12_assignsubmission_file/q.ipynb": quiz.notebook("s1")}))
    quiz.hand_in("Cy Ng", "s3")
    assert "yourself: Cy Ng." in quiz.grade(quiz.download, "--sheet", tmp_path / "sheet.csv")
    assert returned(quiz) == {"Red_12_assignsubmission_file/feedback.html": "s1"}
    quiz.mark("Red_12", "reason", 1)
    quiz.grade()
    totals = quiz.folder.totals.read_text(encoding="utf-8-sig").splitlines()
    assert totals[1:] == ["s1,Ann Lee,5,5,", "s2,Bo Wu,5,5,", "s3,Cy Ng,,,quiz: to mark."]


@pytest.fixture
def exchange(quiz, tmp_path):
    """`exchange(step)` is the instructor's command, and `exchange(step, student)` a student's."""
    pytest.importorskip("pwd", reason="nbgrader's exchange does not run on Windows")
    (tmp_path / "exchange").mkdir()
    with (quiz.root / CONFIG).open("a", encoding="utf-8") as file:
        file.write(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\nc.ExchangeCollect.update = True\n")

    def run(step, student=None):
        config = ClassFolder.at(quiz.root, "quiz").course.config
        course = CourseDirectory(config=config, assignment_id="quiz")
        if student:
            course.student_id = student
            (tmp_path / student).mkdir(exist_ok=True)
            config.Exchange.assignment_dir = str(tmp_path / student)
        config.Exchange.cache = str(tmp_path / f"cache-{student}")
        command = getattr(ExchangeFactory(config=config), step)
        command(coursedir=course, authenticator=Authenticator(config=config), config=config).start()

    return run


def test_the_exchanges_round_trip(quiz, exchange, tmp_path):
    exchange("ReleaseAssignment")
    handed_in = {"ann": "quiz.ipynb", "bob": "my answers.ipynb", "cy": "broken.ipynb"}
    for student, name in handed_in.items():
        exchange("FetchAssignment", student)
        (tmp_path / student / "quiz/quiz.ipynb").unlink()
        write(tmp_path / student / "quiz" / name, "{" if student == "cy" else quiz.notebook(student))
        exchange("Submit", student)
    exchange("Collect")
    quiz.hand_in("cy")  # an emailed repair
    quiz.hand_in("di")  # who never used the exchange
    quiz.grade(quiz.download)
    quiz.mark("bob", "reason", 2, "Well put.")
    exchange("ReleaseFeedback")  # with no grading in between
    for student, name in handed_in.items():
        exchange("FetchFeedback", student)
        (page,) = (tmp_path / student).glob("quiz/feedback/*/*")
        assert page.name == name.replace("ipynb", "html")
        assert f"numbers of student {student}." in page.read_text(encoding="utf-8")
        assert ("Well put." in page.read_text(encoding="utf-8")) == (student == "bob")


def test_the_exchange_holds_back_a_row_under_attention(quiz, exchange, tmp_path):
    exchange("ReleaseAssignment")
    exchange("FetchAssignment", "ann")
    exchange("Submit", "ann")  # blank
    exchange("Collect")
    quiz.grade()
    exchange("ReleaseFeedback")
    assert not list(tmp_path.glob("exchange/*/feedback/*"))
    quiz.settle("ann")
    exchange("ReleaseFeedback")
    assert list(tmp_path.glob("exchange/*/feedback/*"))


def test_collect_keeps_a_repair_that_was_never_graded(quiz, exchange, tmp_path):
    exchange("ReleaseAssignment")
    exchange("FetchAssignment", "ann")
    exchange("Submit", "ann")
    exchange("Collect")
    shutil.rmtree(quiz.folder.submitted("ann"))
    write(quiz.folder.submitted("ann") / "quiz.ipynb", "repaired")
    exchange("Collect")
    assert (quiz.folder.submitted("ann") / "quiz.ipynb").read_bytes() != b"repaired"
    assert [path.read_bytes() for path in quiz.folder.records.glob("copies/ann/*/*")] == [b"repaired"]


@pytest.mark.parametrize("linked", ["the notebook", "a subfolder", "the whole folder"])
def test_collect_follows_no_link(quiz, exchange, tmp_path, linked):
    exchange("ReleaseAssignment")
    exchange("FetchAssignment", "ann")
    exchange("Submit", "ann")
    (sent,) = (tmp_path / "exchange").glob("*/inbound/*")
    if linked == "the notebook":
        (sent / "quiz.ipynb").unlink()
        (sent / "quiz.ipynb").symlink_to(quiz.folder.source)
    elif linked == "a subfolder":
        (sent / "more").symlink_to(quiz.folder.source.parent)
    else:
        shutil.rmtree(sent)
        sent.symlink_to(quiz.folder.source.parent)
    exchange("Collect")
    assert not any(b"SOLUTION" in path.read_bytes() for path in quiz.folder.all_submitted.rglob("*.ipynb"))
    quiz.grade()
    assert quiz.scores()["ann"][1] == "attention"


def test_export_quotes_names_even_in_an_older_class_folder(quiz, tmp_path):
    config = (quiz.root / CONFIG).read_text(encoding="utf-8")
    write(quiz.root / CONFIG, re.sub(r"c\.ExportApp.*", "", config))
    quiz.hand_in("Lee, Bob_6", "s1")
    quiz.grade(quiz.download)
    ours = ExportApp(config=ClassFolder.at(quiz.root, "quiz").course.config).plugin_class
    with quiz.gradebook() as book:
        ours(config=quiz.folder.course.config, to=str(tmp_path / "ours.csv")).export(book)
        ExportApp().plugin_class(to=str(tmp_path / "stock.csv")).export(book)
    rows = list(csv.reader((tmp_path / "ours.csv").read_text(encoding="utf-8").splitlines()))
    assert rows[1][3] == "Lee, Bob_6"
    assert list(map(",".join, rows)) == (tmp_path / "stock.csv").read_text(encoding="utf-8").splitlines()
