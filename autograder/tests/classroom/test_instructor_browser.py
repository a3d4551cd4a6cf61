"""The instructor's whole round in a real browser, through nbgrader's own pages."""

import csv
import getpass
import re
import subprocess
import sys
import zipfile
from copy import copy
from pathlib import Path

import pytest

from logitcourse.classroom.store.folder import CONFIG, ClassFolder
from logitcourse.files.writing import write

pytestmark = pytest.mark.browser

NAME = "a4-project"


def open_jupyter(jupyter, page, course):
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    address = jupyter([sys.executable, "-m", "jupyterlab", "--allow-root", *offline], course.root)
    base, token = address.split("/?")
    # Formgrader asks a public server for MathJax. These pages do without.
    page.route(
        re.compile("mathjax|require", re.I),
        lambda route: route.fallback() if route.request.url.startswith(base) else route.abort(),
    )
    return base, token


def give_marks(page, written, score):
    from playwright.sync_api import expect

    expect(page.locator(f"#{written[0]}-comment")).to_have_attribute("placeholder", re.compile("."))
    for field, text in [(f"{written[0]}-comment", "Clearly put."), *((name, score) for name in written)]:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"#{field}").fill(text)
            page.locator(f"#{field}").blur()


@pytest.mark.slow
def test_release_submit_grade_and_mark(new_course, page, jupyter, tmp_path):
    from playwright.sync_api import expect

    course, student, exchange = new_course(NAME), getpass.getuser(), tmp_path / "exchange"
    exchange.mkdir()
    with (course.root / CONFIG).open("a", encoding="utf-8") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n")
    # One server plays both parts, so the student's copy is fetched into the class folder.
    base, token = open_jupyter(jupyter, page, course)

    def press(button):
        page.locator(button).click()
        expect(page.locator(".modal-title")).to_have_text("Success")

    page.goto(f"{base}/formgrader/manage_assignments?{token}")
    page.locator("td.release a").click()
    expect(page.locator("td.status")).to_have_text("released")

    def assignment_list():
        page.goto(f"{base}/lab?reset&{token}")
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Assignment List").click()

    assignment_list()
    page.get_by_role("button", name="Fetch", exact=True).click()
    expect(page.get_by_role("button", name="Submit")).to_be_visible()
    fetched = course.root / NAME / f"{NAME}.ipynb"
    assert fetched.read_bytes() == course.folder.released.read_bytes()
    write(fetched, course.notebook("s1"))
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#submitted_assignments_list")).to_contain_text(NAME)

    page.goto(f"{base}/formgrader/manage_assignments")
    press("td.collect a")
    page.goto(f"{base}/formgrader/manage_submissions/{NAME}")
    press("td.autograde a")
    row = course.rows()[student]
    assert row["status"] == "needs-marking"

    with course.gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook(NAME, NAME, student)
        submission, written = (
            notebook.id,
            [grade.name for grade in notebook.grades if grade.auto_score is None],
        )
    page.goto(f"{base}/formgrader/submissions/{submission}/")
    give_marks(page, written, "1.5")

    course.grade()
    total = float(row["score"]) + 1.5 * len(written)
    assert course.scores() == {student: (f"{total:g}", "graded")}
    subprocess.run([sys.executable, "-m", "nbgrader", "export"], cwd=course.root, check=True)
    with (course.root / "grades.csv").open(encoding="utf-8") as file:
        assert [float(each["score"]) for each in csv.DictReader(file)] == [total]

    page.goto(f"{base}/formgrader/manage_assignments")
    press("td.release-feedback a")
    assignment_list()
    page.get_by_role("button", name="Fetch Feedback").click()
    expect(page.get_by_text("view feedback")).to_be_visible()
    page.goto(next(fetched.parent.glob("feedback/*/*.html")).as_uri())
    expect(page.locator("body")).to_contain_text("Comment: Clearly put.")
    expect(page.locator(".large")).to_contain_text(f"{total:g} out of {row['max_score']}")


def test_a_canvas_class_is_marked_and_then_corrected(quiz, logitcourse, page, jupyter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logitcourse("new", "exam")
    logitcourse("release", "exam.md", "--class-dir", "stats")
    course = copy(quiz)
    course.name, course.root, course.folder = (
        "exam",
        tmp_path / "stats",
        ClassFolder.at(Path("stats"), "exam"),
    )
    people = {"s1": "Lee, Ann", "s2": "Wu, Bo", "s3": "Ng, Cy", "s4": "Roy, Di"}
    write(Path("roster.csv"), "id,name\n" + "".join(f'{each},"{name}"\n' for each, name in people.items()))
    rows = "".join(f'"{name}",1{each[1]},{each},A,7,\n' for each, name in people.items())
    header = "Student,ID,SIS User ID,Section,Essay (5),exam (6)\nPoints Possible,,,,10,100\n"
    write(Path("sheet.csv"), header + rows)
    download = course.zip(
        {
            "leeann_11_91_exam.ipynb": course.notebook("s1", meaning="Both odds rise."),
            "wubo_LATE_12_92_exam.ipynb": course.notebook(
                "s2", meaning="They rise.", structure='structure = "a"'
            ),
            "ngcy_13_93_exam.ipynb": course.notebook("s3")[:900],
        }
    )
    write(Path("emailed/ngcy_13/mine.ipynb"), course.notebook("s3", meaning=""))
    write(Path("emailed/s4/Copy of exam.ipynb"), course.notebook("s4", meaning=""))
    course.grade(download, "--roster", "roster.csv", "--sheet", "sheet.csv", "--late-penalty", 10)

    base, token = open_jupyter(jupyter, page, course)
    page.goto(f"{base}/formgrader/gradebook?{token}")
    for student, score in [("leeann_11", "3"), ("wubo_12", "2")]:
        with course.gradebook() as gradebook:
            submission = gradebook.find_submission_notebook("exam", "exam", student).id
        page.goto(f"{base}/formgrader/submissions/{submission}/")
        give_marks(page, ["meaning"], score)

    for path, old, new in [
        (Path("exam.md"), "In two or three sentences, say", "Say briefly"),
        (Path("exam.md"), "Question 1 (2 points)", "Question 1 (4 points)"),
        (Path("exam.md"), 'structure = "b"', 'structure = "a"'),
        (Path("keys/exam.py"), "Question(2,", "Question(4,"),
        (Path("keys/exam.py"), 'Wrong("Cumulative", "order-assumed",', 'Right("Cumulative"),  #'),
        (Path("keys/exam.py"), 'Right("Baseline-category")', 'Wrong("Baseline-category", "no-order", "No.")'),
    ]:
        write(path, path.read_text(encoding="utf-8").replace(old, new))
    assert "Hand out" in logitcourse("release", "exam.md", "--class-dir", "stats")
    course.grade("emailed")
    assert course.rows()["wubo_12"]["score"] == "9.9"
    logitcourse("extend", "exam", "Bo Wu", "--class-dir", "stats")

    scores = {"leeann_11": "11", "wubo_12": "11", "ngcy_13": "8", "s4": "8"}
    assert course.scores() == {student: (score, "graded") for student, score in scores.items()}
    with course.folder.filled_sheet.open(encoding="utf-8") as file:
        upload = [(row["ID"], row["exam (6)"]) for row in csv.DictReader(file)]
    assert upload == [("", "100"), ("11", "91.67"), ("12", "91.67"), ("13", "66.67"), ("14", "66.67")]
    with zipfile.ZipFile(course.folder.feedback_zip) as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
    assert sorted(pages) == ["11", "12", "13"]
    assert "Clearly put." in pages["11"] and "Both odds rise." in pages["11"]
    assert str(tmp_path) not in "".join(pages.values()) + course.folder.released.read_text(encoding="utf-8")
