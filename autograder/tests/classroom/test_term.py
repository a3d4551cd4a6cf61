"""Extensions, totals, and a whole term by the manual."""

import csv
import re
import shlex
import zipfile
from copy import copy
from pathlib import Path

import pytest

from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.files.writing import write

HEADER = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
ON_TIME, LATE = "Submitted for grading", "Submitted for grading - 2 hours late"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def totals(course, *columns):
    return sorted(tuple(row[each] for each in ("student", *columns)) for row in table(course.folder.totals))


def lateness(course):
    return {student: row["late"] for student, row in course.rows().items()}


@pytest.fixture
def two(quiz, example, logitcourse, tmp_path):
    """A second assignment in the quiz's class."""
    for name in ("quiz.md", "keys/quiz.py"):
        text = (example.parent / name).read_text(encoding="utf-8")
        write(tmp_path / name.replace("quiz", "two"), text.replace('"quiz"', '"two"'))
    logitcourse("release", tmp_path / "two.md", "--class-dir", quiz.root)
    other = copy(quiz)
    other.name, other.folder, other.download = "two", ClassFolder.at(quiz.root, "two"), tmp_path / "second"
    return other


def test_extensions_before_and_after_the_work(quiz, logitcourse, tmp_path):
    def extend(*arguments, fails=False):
        return logitcourse("extend", "quiz", *arguments, "--class-dir", quiz.root, fails=fails)

    logitcourse("release", "quiz", "--class-dir", quiz.root, "--due", "2027-03-01 17:00+00:00")
    extend("S1", "2027-03-05")
    extend("s2", "2027-03-02 09:00+00:00")
    extend("typo")
    assert "before the class's own deadline" in extend("s3", "2026-03-05", fails=True)
    for student, student_id in [("ann", "s1"), ("bob", "s2"), ("cy", "s3")]:
        quiz.hand_in(student, student_id, reason="")
        write(quiz.download / student / "timestamp.txt", "2027-03-03 12:00:00 UTC")
    assert "the extension for “typo”" in quiz.grade(quiz.download, "--late-penalty", 50)
    assert lateness(quiz) == {"ann": "no", "bob": "yes", "cy": "yes"}
    extend("cy")
    extend("S1", "--cancel")
    assert totals(quiz, "quiz") == [("s1", "2"), ("s2", "2"), ("s3", "4")]

    write(tmp_path / "roster.csv", "id,name\ns1,Jo Smith\ns2,Jo Smith\ns3,Cy Ng\n")
    quiz.grade("--roster", tmp_path / "roster.csv")
    assert "may be ann or bob" in extend("Jo Smith", fails=True)
    assert "nobody on the roster" in extend("s9", fails=True)
    extend("Cy Ng", "--cancel")  # it was given under the row's name
    assert lateness(quiz)["cy"] == "yes"


@pytest.mark.parametrize("roster", ["", "id,name\ns1,Ann Lee\ns2,Jo Smith\ns3,Jo Smith\ns4,Cy Ng\n"])
def test_totals_join_people_and_keep_namesakes_apart(quiz, two, roster, tmp_path):
    write(tmp_path / "roster.csv", roster)
    sent = {"leeann_11_91_q.ipynb": "s1", "smithjo_12_92_q.ipynb": "s2"}
    files = {name: quiz.notebook(each, reason="") for name, each in sent.items()}
    files["ngcy_14_94_q.ipynb"] = quiz.notebook("s4")
    quiz.grade(quiz.zip(files), *(["--roster", tmp_path / "roster.csv"] if roster else []))
    two.hand_in("Ann Lee", "s1", reason="")
    two.hand_in("Jo Smith", "s3", reason="")
    two.hand_in("Cy Ng", "s4", reason="", logits="logits = [0, 0]")
    two.grade(two.download)
    assert totals(quiz, "quiz", "two", "total", "note") == [
        ("s1", "4", "4", "8", ""),
        ("s2", "4", "", "", "two: no work."),
        ("s3", "", "4", "", "quiz: no work."),
        ("s4", "", "0", "", "quiz: to mark."),
    ]


def test_totals_give_doubtful_work_to_nobody(quiz, tmp_path):
    write(tmp_path / "roster.csv", "id,name\ns1,Ann Lee\ns2,Bo Wu\n")
    quiz.hand_in("Ann Lee", "s2", reason="")
    quiz.grade(quiz.download, "--roster", tmp_path / "roster.csv")
    assert totals(quiz, "quiz") == [("s1", ""), ("s2", "")]
    quiz.settle("Ann Lee", "--as", "s2")
    assert totals(quiz, "quiz") == [("s1", ""), ("s2", "4")]


@pytest.mark.parametrize("mistypes_first", [True, False])
def test_totals_do_not_trust_a_typed_id_against_a_name(quiz, two, mistypes_first):
    """With no roster, Ann types Bo's id in the week when he hands in nothing."""
    mistyped, usual = (quiz, two) if mistypes_first else (two, quiz)
    mistyped.hand_in("Ann Lee", "s2", reason="")
    usual.hand_in("Ann Lee", "s1", reason="")
    usual.hand_in("Bo Wu", "s2", reason="")
    for course in (quiz, two):
        course.grade(course.download)
    (doubted,) = [row for row in table(quiz.folder.totals) if row["student"] == "s2"]
    assert [doubted[each] for each in ("quiz", "two", "total")] == ["", "", ""]
    assert all(name in doubted["note"] for name in ("Ann Lee", "Bo Wu"))
    mistyped.settle("Ann Lee", "--as", "s1")
    assert totals(quiz, usual.name, mistyped.name, "total") == [("s1", "4", "4", "8"), ("s2", "4", "", "")]


def test_totals_take_one_name_from_a_platform_as_evidence(quiz, two):
    quiz.grade(quiz.zip({"wubo_12_92_q.ipynb": quiz.notebook("s2", reason="")}))
    two.hand_in("Bob", "s2", reason="")
    two.grade(two.download)
    assert totals(quiz, "total") == [("s2", "")]
    two.settle("Bob", "--as", "s2")
    assert totals(quiz, "total") == [("s2", "8")]


def test_totals_join_a_platforms_name_to_a_folder_named_by_the_id(quiz, two):
    quiz.grade(quiz.zip({"wubo_12_92_q.ipynb": quiz.notebook("s2", reason="")}))
    two.hand_in("s2", reason="")
    two.grade(two.download)
    assert totals(quiz, "total") == [("s2", "8")]


def test_totals_notice_a_folder_that_is_named_by_another_id(quiz, two):
    quiz.hand_in("s1", reason="")
    quiz.hand_in("s2", reason="")
    two.hand_in("s1", "s2", reason="")
    for course in (quiz, two):
        course.grade(course.download)
    assert totals(quiz, "two", "total") == [("s1", "", ""), ("s2", "", "")]


def test_totals_join_files_whose_names_change_each_week(quiz, two):
    for course in (quiz, two):
        course.hand_in(f"{course.name}-ann", "s1", reason="")
        course.grade(course.download)
    assert totals(quiz, "total") == [("s1", "8")]


@pytest.mark.slow
def test_a_term_by_the_manual(manual, logitcourse, quiz, tmp_path, monkeypatch):
    """Every command is one of the manual's lines, with the assignment's name changed."""
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^ *logitcourse (.*)", manual, re.M)

    def do(start):
        line = min((each for each in lines if each.replace("a1-structures ", "").startswith(start)), key=len)
        return logitcourse(*shlex.split(line.replace("a1-structures", course.name)))

    def uploaded():
        return {row["Email address"][:4]: row["Grade"] for row in table(course.folder.filled_sheet)}

    people = {"s101": "Ann Lee", "s102": "Jo Smith", "s103": "Jo Smith", "s104": "Łucja Wójcik"}
    names, course, expected = ["a1-structures", "a2-regression", "a3-trinomial", "a4-project"], copy(quiz), {}
    for week, name in enumerate(names):
        course.name, course.root = name, tmp_path / "stats301"
        do("release")
        course.folder = ClassFolder.at(course.root, name)
        order = [*people][week:] + [*people][:week]  # Moodle numbers its participants afresh
        numbers = {each: order.index(each) + 1 for each in people}
        statuses = dict.fromkeys(people, ON_TIME)
        statuses |= [{}, {"s102": LATE, "s103": LATE}, {"s104": "No submission"}, {}][week]
        rows = [f"Participant {numbers[s]},{people[s]},{s}@uni.test,{statuses[s]},,100" for s in people]
        sheet = [f"{HEADER.strip()},Last modified (submission)"]
        write(
            Path("sheet.csv"), "\n".join(sheet + [f'{row},"Monday, 1 March 2027, 7:00 PM"' for row in rows])
        )
        with zipfile.ZipFile("submissions.zip", "w") as archive:
            for each in [each for each in people if statuses[each] != "No submission"]:
                slip = {"observed_logits": "observed_logits = 0"} if (week, each) == (3, "s101") else {}
                path = f"{people[each]}_{numbers[each]}_assignsubmission_file/mine.ipynb"
                archive.writestr(path, course.notebook(each, **slip))
        if week == 1:
            do("extend")  # to s102, before the work is graded
        do("grade submissions.zip --class-dir stats301 --sheet")
        percent = dict.fromkeys(people, "100") | ({"s103": "90"} if week == 1 else {})

        if week == 2:
            assert uploaded()["s104"] == ""
            write(Path("emailed/s104/Copy of my work.ipynb"), course.notebook("s104"))
            do("grade emailed")
            assert uploaded()["s104"] == ""  # Moodle has no submission, so it may be late
            do("settle s104")
        if week == 3:
            assert set(uploaded().values()) == {""} == {row[name] for row in table(course.folder.totals)}
            written = {"structure_argument": 4, "findings": 6, "model_checks": 6, "limits": 4}
            for student in course.rows():
                for question, points in written.items():
                    course.mark(student, question, points, "Clear.")
            do("grade --class-dir")
            assert float(uploaded()["s101"]) < 100
            key = course.folder.key.read_text(encoding="utf-8")  # the question proves unfair
            write(course.folder.key, key.replace("Question(2, observed)", "Question(0, observed)"))
            do("grade --class-dir")

        assert uploaded() == percent
        most = float(next(iter(course.rows().values()))["max_score"])
        expected[name] = {each: most * int(percent[each]) / 100 for each in people}
        with zipfile.ZipFile(course.folder.feedback_zip) as archive:
            pages = {int(path.split("_")[1]): archive.read(path).decode() for path in archive.namelist()}
        assert len(pages) == len(people)
        for each in people:
            assert f"numbers of student {each}." in pages[numbers[each]]
            assert ("Clear." in pages[numbers[each]]) == (week == 3)

    rows = {row["student"][:4]: row for row in table(course.folder.totals)}
    assert len(table(course.folder.totals)) == len(people)
    assert {name: {each: float(rows[each][name]) for each in people} for name in names} == expected
    assert [float(rows[each]["total"]) for each in people] == [128, 128, 125, 128]
