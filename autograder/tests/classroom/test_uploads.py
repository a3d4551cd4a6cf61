"""What goes back to a platform undoes nothing that was done there, and follows its word on lateness."""

import csv

import pytest

from logitcourse.classroom.platforms import read_sheet
from logitcourse.files.writing import write

NAMES = ["Ann Lee", "Bo Wu", "Cy Ng", "Di Roy"]
SHEETS = {
    "Canvas": (
        "Student,ID,SIS User ID,Section,quiz (7)\nPoints Possible,,,,6\n",
        "{name},{k},s{k},A,{cell}\n",
    ),
    "Moodle": (
        "Identifier,Full name,ID number,Status,Grade,Maximum Grade\n",
        "Participant {k},{name},s{k},Submitted for grading,{cell},6\n",
    ),
}


def upload(course, platform=None, cells=()):
    """Grade, with a sheet that holds these cells if there are any. Gives the cells that go back."""
    path = course.root.with_name("sheet.csv")
    if platform:
        header, row = SHEETS[platform]
        write(path, header + "".join(row.format(k=k, name=NAMES[k], cell=c) for k, c in enumerate(cells)))
    course.grade(course.download, *(["--sheet", path] if platform else []))
    with course.folder.filled_sheet.open(encoding="utf-8") as file:
        return {row[2]: row[4] for row in csv.reader(file) if row[2].startswith("s")}


def test_canvas_gets_no_row_for_which_there_is_no_score(quiz):
    for student in ("s0", "s2", "s3"):
        quiz.hand_in(student, reason="")
    assert upload(quiz, "Canvas", ["", "", "EX", "N/A"]) == {"s0": "4"}  # Bo may be given one by hand
    assert "Canvas's “EX” stays" in quiz.rows()["s2"]["note"]
    quiz.hand_in("s1")
    assert upload(quiz) == {"s0": "4"}  # and that stays while an answer waits to be marked


@pytest.mark.parametrize("platform", SHEETS)
def test_a_grade_that_was_changed_on_the_platform_stays(quiz, platform):
    for student in ("s0", "s1", "s2"):
        quiz.hand_in(student, reason="")
    assert upload(quiz, platform, ["", "", "0.00"]) == {"s0": "4", "s1": "4", "s2": "4"}
    assert quiz.rows()["s2"]["note"] == "The upload replaces the sheet's 0."

    write(quiz.folder.key, quiz.folder.key.read_text(encoding="utf-8").replace("Question(4", "Question(10"))
    for cells in (upload(quiz, platform, ["4.00E+00", "5.50", "４"]), upload(quiz)):
        assert (cells["s0"], cells.get("s1", "5.50"), cells["s2"]) == ("5", "5.50", "5")
    assert [status for _, status in quiz.scores().values()] == ["graded", "attention", "graded"]
    assert f"{platform} has 5.5 for Bo Wu" in quiz.rows()["s1"]["note"]
    assert upload(quiz, platform, ["5", "", "5"])["s1"] == "5"


# The status column's title; then on time, late, extended, a draft, and nothing.
LANGUAGES = [
    [
        "Status",
        "Zur Bewertung abgegeben - Bewertet -  - ",
        "Zur Bewertung abgegeben - 36 Tage 10 Stunden zu spät -  - ",
        "Zur Bewertung abgegeben - Verlängert bis: Montag, 8. März 2027, 17:00",
        "Entwurf (nicht abgegeben)",
        "Keine Abgabe - Überfällig seit: 2 Tage",
    ],
    [
        "Statut",
        "Remis pour évaluation",
        "Remis pour évaluation - En retard de 3 min 2 s",
        "Remis pour évaluation - Prolongation : lundi 8 mars 2027, 17:00",
        "Brouillon (non remis)",
        "Pas de travail remis - En retard de 2 jours",
    ],
]


def worksheet(path, title, statuses):
    rows = [f"Nr;Name;{title};Note;Max;Zeit\n"]
    for k, status in enumerate(statuses):
        rows.append(f"Person {k};Name{'abcdefghi'[k]};{status};;6;{'1. 3. 2027, 9:00' if k < 4 else '-'}\n")
    write(path, "".join(rows))
    return path


@pytest.mark.parametrize("language", LANGUAGES, ids=["German", "French"])
def test_moodles_lateness_is_read_in_any_language(tmp_path, language):
    title, *statuses = language
    statuses += statuses[-1:] * 4  # most have yet to hand in
    sheet = read_sheet(worksheet(tmp_path / "sheet.csv", title, statuses), "quiz")
    found = [(sheet.says_late(person), bool(sheet.doubts(person))) for person in sheet.people[:5]]
    assert found == [(False, False), (True, False), (False, False), (False, True), (False, True)]

    sheet = read_sheet(worksheet(tmp_path / "sheet.csv", "Tila", statuses), "quiz")
    assert not any(map(sheet.says_late, sheet.people))
    assert [bool(sheet.doubts(person)) for person in sheet.people[:3]] == [False, True, False]


def test_a_late_penalty_flags_no_one_for_want_of_an_english_worksheet(quiz, tmp_path):
    names = ["Namea_0", "Nameb_1"]
    files = {f"{name}_assignsubmission_file/q.ipynb": quiz.notebook(name, reason="") for name in names}
    assert quiz.grade(quiz.zip(files), "--late-penalty", 50).count("No late penalty can apply") == 1
    assert quiz.scores() == dict.fromkeys(names, ("4", "graded"))
    assert all("No late penalty" in row["note"] for row in quiz.rows().values())

    quiz.grade("--sheet", worksheet(tmp_path / "sheet.csv", "Status", LANGUAGES[0][1:3]))
    assert quiz.scores() == {"Namea_0": ("4", "graded"), "Nameb_1": ("2", "graded")}
    assert not any(row["note"] for row in quiz.rows().values())

    write(tmp_path / "sheet.csv", "Identifier,Full name,Grade,Maximum Grade\nParticipant 0,Namea,,6\n")
    quiz.grade("--sheet", tmp_path / "sheet.csv")  # its scores could go up with no penalty
    assert quiz.scores()["Namea_0"] == ("4", "attention")
